"""Judgements and approvals: what one person said of one case as it then was."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, TypeVar

from goldcase.compile.cases import values
from goldcase.compile.cases.case import Case, validate
from goldcase.compile.cases.rows import CaseFile, CaseRow
from goldcase.core.canonical import canonical, sha256
from goldcase.core.cells import missing_kind
from goldcase.core.config.tables import GoldConfig
from goldcase.core.names import fold, quote
from goldcase.core.person_names import is_same_person
from goldcase.store.lock import Bindings
from goldcase_schemas.fields import ANY_FIELDS, GOLD_FIELDS, UNORDERED


@dataclass
class Statement:
    row: CaseRow
    person: str
    role: str
    made_at: datetime | None
    seen: dict[str, str | None]  # the values of the case that it is of; None where it does not say
    answers: dict[str, Any]  # by dotted field, in a form that compares
    standing: str = "counted"

    @property
    def voice(self) -> tuple[str, str]:
        return fold(self.person), self.role

    def is_by(self, person: str, role: str = "labeller") -> bool:
        return self.role == role and is_same_person(self.person, person)

    def is_of(self, case: Case) -> bool:
        """Return whether the case is still as this statement saw it."""
        names = [name for name in self.seen if name != "valid_until" or current_value(case, name)]
        return all(self.seen[name] in (None, current_value(case, name)) for name in names)


@dataclass
class Judgement(Statement):
    labeller_kind: str = "human"
    note: str | None = None


Said = TypeVar("Said", bound=Statement)


def judgement_of(row: CaseRow) -> Judgement:
    """Raises ValueError with the cause."""
    valid_until = _value(row, "valid_until")
    return Judgement(
        row,
        _required(row, "labeller"),
        _value(row, "role") or "labeller",
        _value(row, "labelled_at"),
        {
            "input_sha256": _hash(row, "input_sha256"),
            "valid_until": valid_until and valid_until.isoformat(),
        },
        answers_in(row),
        labeller_kind=_value(row, "labeller_kind") or "human",
        note=_value(row, "note"),
    )


def approval_of(row: CaseRow) -> Statement:
    answers = {"privacy_checked": bool(_value(row, "privacy_checked"))}
    seen = {name: _hash(row, name) for name in ("input_sha256", "content_sha256")}
    made_at = _value(row, "approved_at")
    return Statement(row, _required(row, "owner"), "owner", made_at, seen, answers)


def by_case(files: Sequence[CaseFile], parse: Callable[[CaseRow], Said]) -> dict[str, list[Said]]:
    """In the order of the sources, files and rows. The other rows are rejected."""
    found = defaultdict(list)
    for row in (row for file in files for row in file.rows if not row.rejection):
        try:
            said = parse(row)
        except ValueError as error:
            row.rejection = ("invalid_value", str(error))
        else:
            found[row.case_id].append(said)
    return dict(found)


def weigh(said: Sequence[Statement], case: Case, gold: GoldConfig, known: Bindings) -> Bindings:
    """Mark the statements that cannot count, and return what the lock must keep of them.

    Where a statement does not say what it saw, it is bound to the case as it first finds it.
    """
    bindings: Bindings = {}
    repeats: Counter[tuple[str, str]] = Counter()
    for one in said:
        if unsaid := [
            name for name, seen in one.seen.items() if not seen and current_value(case, name)
        ]:
            # By content, so that neither moving a row nor exporting it again renews it.
            content = _content(one)
            repeats[one.row.file.name, content] += 1
            own_hash = sha256(f"{content}{repeats[one.row.file.name, content]}")[:16]
            keys = {name: (one.row.case_id, own_hash, name) for name in unsaid}
            bindings |= {
                key: known.get(key, str(current_value(case, name))) for name, key in keys.items()
            }
            one.seen = one.seen | {name: bindings[key] for name, key in keys.items()}
        if not gold.is_independent(one.person):
            one.standing = "not_independent"
        elif not one.is_of(case):
            one.standing = "stale"
    return bindings


def current_value(case: Case, name: str) -> str | None:
    """Return what a statement made now would have under this key of `seen`."""
    if name == "valid_until":
        time = case.values.get(name) if any(lane.expires for lane in case.lanes) else None
        return time.isoformat() if time else None
    return case.input_sha256 and str(getattr(case, name))


def _content(one: Statement) -> str:
    typed = _required(one.row, "owner" if one.role == "owner" else "labeller")
    made_at = one.made_at and one.made_at.isoformat()
    its_input = filter(None, [one.seen["input_sha256"]])
    return canonical([[fold(typed), one.role], one.answers, made_at, *its_input])


def latest(said: Sequence[Said]) -> Said:
    """By time if they all have one, and otherwise by place."""
    is_timed = all(one.made_at for one in said)
    return max(enumerate(said), key=lambda at: (is_timed and at[1].made_at, at[0]))[1]


def answers_in(row: CaseRow) -> dict[str, Any]:
    gold = {name: row.fields[name] for name in GOLD_FIELDS if name in row.fields}
    case = validate(replace(row, fields=gold, empty_cells={}), {})
    for path, gap in case.gaps.items():
        if gap.kind == "invalid":
            raise ValueError(f"{path}: {gap.detail}")
    if not (answers := gold_answers(case.values)):
        raise ValueError(f"it has none of {', '.join(GOLD_FIELDS)}")
    return answers


def gold_answers(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The gold by dotted field, with any list whose order means nothing sorted."""
    found = {f"expected.{key}": value for key, value in fields.get("expected", {}).items()}
    found |= {name: fields[name] for name in ("gold_target", "expected_action") if name in fields}
    answers = {path: value for path, value in found.items() if not missing_kind(path, value)}
    for path in answers.keys() & UNORDERED:
        if isinstance(answers[path], list):
            items = {canonical(item): item for item in answers[path]}
            answers[path] = [items[text] for text in sorted(items)]
    return dict(sorted(answers.items()))


def _value(row: CaseRow, name: str) -> Any:
    if row.empty_cells.get(name) == "placeholder" and ANY_FIELDS[name].choices:
        raise ValueError(f"its {name} is a placeholder")
    if name not in row.fields:
        return None
    try:
        return values.checked(ANY_FIELDS[name], row.fields[name], row.instants.get(name, {}))
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _required(row: CaseRow, name: str) -> str:
    if not (value := _value(row, name)):
        raise ValueError(f"it has no {name}")
    return str(value)


def _hash(row: CaseRow, name: str) -> str | None:
    typed = _value(row, name)
    if typed and not re.fullmatch("[0-9a-f]{64}", fold(typed)):
        raise ValueError(f"{name}: {quote(typed, 20)} is not a SHA-256")
    return fold(typed) if typed else None
