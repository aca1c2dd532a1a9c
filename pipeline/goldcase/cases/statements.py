"""Judgements and approvals: what one person said of one input of one case."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, TypeVar

from goldcase.cases import values
from goldcase.cases.canonical import canonical, sha256
from goldcase.cases.case import validate
from goldcase.cases.cells import missing_kind
from goldcase.cases.rows import CaseFile, CaseRow
from goldcase.config.tables import GoldConfig
from goldcase.names import fold, quote
from goldcase.store.lock import Bindings
from goldcase_schemas.fields import ANY_FIELDS, GOLD_FIELDS, UNORDERED


@dataclass
class Statement:
    row: CaseRow
    person: str
    role: str
    made_at: datetime | None
    input_sha256: str | None
    answers: dict[str, Any]  # by dotted field, in a form that compares
    standing: str = "counted"

    @property
    def voice(self) -> tuple[str, str]:
        return fold(self.person), self.role


@dataclass
class Judgement(Statement):
    labeller_kind: str = "human"
    note: str | None = None


Said = TypeVar("Said", bound=Statement)


def judgement_of(row: CaseRow) -> Judgement:
    """Raises ValueError with the cause."""
    return Judgement(
        row,
        _required(row, "labeller"),
        _value(row, "role") or "labeller",
        _value(row, "labelled_at"),
        _input_hash(row),
        answers_in(row),
        labeller_kind=_value(row, "labeller_kind") or "human",
        note=_value(row, "note"),
    )


def approval_of(row: CaseRow) -> Statement:
    answers = {"privacy_checked": bool(_value(row, "privacy_checked"))}
    made_at = _value(row, "approved_at")
    return Statement(row, _required(row, "owner"), "owner", made_at, _input_hash(row), answers)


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


def weigh(
    said: Sequence[Statement], input_sha256: str | None, gold: GoldConfig, known: Bindings
) -> Bindings:
    """Mark those of one case's statements that cannot count, and bind those that have no hash."""
    bindings: Bindings = {}
    repeats: Counter[tuple[str, str]] = Counter()
    for one in said:
        if input_sha256 and not one.input_sha256:
            # By content, so that neither moving a row nor exporting it again renews it.
            content = canonical([one.voice, one.answers, one.made_at and one.made_at.isoformat()])
            repeats[one.row.file.name, content] += 1
            key = one.row.case_id, sha256(f"{content}{repeats[one.row.file.name, content]}")[:16]
            one.input_sha256 = bindings[key] = known.get(key, input_sha256)
        if not gold.is_independent(one.person):
            one.standing = "not_independent"
        elif one.input_sha256 not in (None, input_sha256):
            one.standing = "stale"
    return bindings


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


def _input_hash(row: CaseRow) -> str | None:
    typed = _value(row, "input_sha256")
    if typed and not re.fullmatch("[0-9a-f]{64}", fold(typed)):
        raise ValueError(f"input_sha256: {quote(typed, 20)} is not a SHA-256")
    return fold(typed) if typed else None
