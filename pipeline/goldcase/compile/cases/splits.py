"""Put each family on one side. A case that was ever in dev has been seen, so it stays there."""

from collections.abc import Iterator, Sequence

from goldcase.compile.cases.case import Case
from goldcase.compile.cases.families import Family, own_tie
from goldcase.core.canonical import sha256
from goldcase.core.names import counted, listing
from goldcase.store.lock import LOCK_FILE, Lock
from goldcase_schemas.vocabulary import SYNTHETIC


def assign_splits(families: Sequence[Family], share: float, lock: Lock) -> list[str]:
    """Updates the members and the lock. Returns warnings, which depend on what the lock had."""
    seen = set[str]().union(*lock.dev_ties.values())
    seen |= {own_tie(case_id).hashed for case_id, side in lock.splits.items() if side == "dev"}
    released: list[str] = []
    kept_by_the_lock = held = 0
    for family in families:
        were_held = [at.case_id for at in family if lock.splits.get(at.case_id) == "holdout"]
        is_drawn = bool(were_held) or _draw(family[0].family_id) < share
        may_be_held = is_drawn and not any(member.is_always_seen for member in family)
        is_held = may_be_held and all(seen.isdisjoint(member.ties) for member in family)
        held += is_held
        kept_by_the_lock += may_be_held and not is_held
        released += [] if is_held else were_held
        for member in family:
            side = lock.splits[member.case_id] = "holdout" if is_held else "dev"
            member.split = "rolling" if member.is_rolling else side
            if not is_held and (shared := member.ties[1:]):
                lock.dev_ties.setdefault(member.case_id, set()).update(shared)
    return list(_warnings(released, is_emptied=bool(kept_by_the_lock and not held)))


def _warnings(released: list[str], *, is_emptied: bool) -> Iterator[str]:
    if released:
        yield (
            f"{counted(len(released), 'case')} moved from holdout to dev for good, since their "
            f"family now has a case that is not held out: {listing(released, most=5)}"
        )
    elif is_emptied:
        yield (
            "the holdout is empty: a case that was ever in dev stays there, so only new families "
            f"can be held out. If nothing was tuned on these cases, delete the lines of "
            f'{LOCK_FILE} that have "split" to draw anew'
        )


def is_rolling(case: Case) -> bool:
    return bool(case.values.get("rolling")) or any(lane.expires for lane in case.lanes)


def is_always_seen(case: Case) -> bool:
    return is_rolling(case) or case.row.terms.is_dev or case.values.get("provenance") in SYNTHETIC


def _draw(family_id: str) -> float:
    """Uniform on [0, 1), and the same whatever other families there are."""
    return int(sha256(f"split:{family_id}")[:12], 16) / 16**12
