"""Put each family on one side. A case that was ever in dev has been seen, so it stays there."""

from collections.abc import Collection, Iterator, Sequence

from goldcase.cases.canonical import sha256
from goldcase.cases.case import Case
from goldcase.cases.families import Family, Tie
from goldcase.names import counted, listing
from goldcase.store.lock import LOCK_FILE, Lock
from goldcase_schemas.fields import INPUT_FIELDS
from goldcase_schemas.vocabulary import SYNTHETIC


def assign_splits(families: Sequence[Family], share: float, lock: Lock) -> list[str]:
    """Updates the cases and the lock. Returns warnings, which depend on what the lock had."""
    seen = set[str]().union(*lock.dev_ties.values())
    seen |= {_hashed(_own(case_id)) for case_id, side in lock.splits.items() if side == "dev"}
    released: list[str] = []
    kept_by_the_lock = held = 0
    for family in families:
        ties = {case_id: set(map(_hashed, own)) for case_id, own in family.ties.items()}
        were_held = [case_id for case_id in ties if lock.splits.get(case_id) == "holdout"]
        is_drawn = bool(were_held) or _draw(family) < share
        may_be_held = is_drawn and not any(map(_is_always_seen, family.cases))
        is_held = may_be_held and all(map(seen.isdisjoint, ties.values()))
        held += is_held
        kept_by_the_lock += may_be_held and not is_held
        released += [] if is_held else were_held
        for case in family.cases:
            case_id, case.family_id = case.row.case_id, family.id
            lock.splits[case_id] = "holdout" if is_held else "dev"
            case.split = "rolling" if _is_rolling(case) else lock.splits[case_id]
            if not is_held and (shared := ties[case_id] - {_hashed(_own(case_id))}):
                lock.dev_ties.setdefault(case_id, set()).update(shared)
    return list(_warnings(released, is_emptied=bool(kept_by_the_lock and not held)))


def twins_across_the_split(cases: Collection[Case]) -> Iterator[str]:
    """The same input is no tie, since short inputs repeat by chance. But it has been seen."""
    held = [case for case in cases if case.split == "holdout" and _identities(case)]
    seen = set[str]().union(
        *(_identities(case) for case in cases if held and case.split != "holdout")
    )
    if twins := [case.row.case_id for case in held if _identities(case) & seen]:
        yield (
            f"the holdout has {counted(len(twins), 'case')} with the input or task of a dev case: "
            f"{listing(twins, most=3)}. If they are the same, give them one `family`"
        )


def _identities(case: Case) -> set[str]:
    has_input = not case.values.keys().isdisjoint(INPUT_FIELDS)
    return set(filter(None, [case.input_sha256 if has_input else None, case.values.get("task_id")]))


def _warnings(released: list[str], *, is_emptied: bool) -> Iterator[str]:
    if released:
        yield (
            f"{counted(len(released), 'case')} moved from holdout to dev for good, since their "
            f"family now has a case that is not held out: {listing(released, most=5)}"
        )
    elif is_emptied:
        yield (
            "the holdout is empty: a case that was ever in dev stays there, so only new families "
            f"can be held out. If nothing was tuned on these cases, delete {LOCK_FILE} to draw anew"
        )


def _is_rolling(case: Case) -> bool:
    return bool(case.values.get("rolling")) or any(lane.expires for lane in case.lanes)


def _is_always_seen(case: Case) -> bool:
    return _is_rolling(case) or case.row.terms.is_dev or case.values.get("provenance") in SYNTHETIC


def _draw(family: Family) -> float:
    """Uniform on [0, 1), and the same whatever other families there are."""
    return int(sha256(f"split:{family.id}")[:12], 16) / 16**12


def _own(case_id: str) -> Tie:
    return Tie("catalog_ref", case_id)


def _hashed(tie: Tie) -> str:
    return sha256(":".join(tie))[:16]
