"""Validate a mapped row as a case. A missing or invalid field becomes a gap in the case."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

from goldcase.compile.cases import values
from goldcase.compile.cases.rows import CaseRow
from goldcase.core.canonical import canonical, input_sha256
from goldcase.core.cells import missing_kind
from goldcase.core.json_values import ABSENT, dig
from goldcase.core.names import LIKELY_TYPO, fold, nearest, quote, suggest
from goldcase.lanes.base import Lane
from goldcase.lanes.registry import (
    BUILT_IN_GOLD,
    FIELDS,
    LANES_OF_SCOPE,
    UNASSIGNED,
    Lanes,
    own_gold,
)
from goldcase_schemas.fields import (
    EXCLUDE,
    INPUT_FIELDS,
    Field,
    is_gold,
)
from goldcase_schemas.vocabulary import NO_TARGET

_ABOUT_OTHER_CLUES = ("company_time", "title_time", "evidence")
_SAMPLINGS = FIELDS["sampling"].choices
_MISSPELT = 0.8  # low enough for two swapped letters in six
_STRUCT_KEYS = {
    name: [path.partition(".")[2] for path in FIELDS if path.startswith(f"{name}.")]
    for name in ("adjudication", "privacy_check")
}
# The fields are grouped by parent, so that those of an absent parent are passed over at once.
_FIELDS_BY_PARENT = [
    (parent, [(spec.name.rpartition(".")[2], spec) for spec in specs])
    for parent, specs in groupby(
        [*FIELDS.values(), EXCLUDE], lambda spec: spec.name.rpartition(".")[0]
    )
]


class Gap(NamedTuple):
    """The way in which a field is missing or invalid."""

    kind: str
    detail: str | None = None


class Finding(NamedTuple):
    """A place in a case that holds personal data or a secret."""

    field: str
    path: str
    kind: str
    allowed_because: str | None

    @property
    def is_unmapped(self) -> bool:
        return self.field.startswith("extra.")


@dataclass
class Case:
    """One row while it is being checked, before it becomes rows of frames."""

    row: CaseRow
    values: dict[str, Any] = field(default_factory=dict)  # the valid ones, by dotted field
    gaps: dict[str, Gap] = field(default_factory=dict)
    stored_json: dict[str, str] = field(default_factory=dict)
    candidates: dict[str, tuple[datetime, str]] = field(default_factory=dict)
    lanes: list[Lane[Any]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    withheld: frozenset[str] = frozenset()  # the fields that no build may hold

    @property
    def has_failed_check(self) -> bool:
        return self.values.get("privacy_check.passed") is False

    @cached_property
    def input_sha256(self) -> str | None:
        # A hash that left out an invalid field would be the hash of some other case.
        is_whole = not any(map(self.is_invalid, INPUT_FIELDS))
        return input_sha256(self.values | self.stored_json) if is_whole else None

    @property
    def has_input(self) -> bool:
        return has_input(self.values)

    def gap(self, path: str) -> Gap | None:
        """Return why the case has no value at `path`, or None if it has one."""
        if path in self.gaps or path in self.values:
            return self.gaps.get(path)
        parent, _, inner = path.partition(".")
        if inner and parent in self.gaps:
            return self.gaps[parent]
        kind = missing_kind(path, dig(self.values.get(parent, ABSENT), inner))
        return Gap(kind) if kind else None

    def is_invalid(self, path: str) -> bool:
        return path in self.gaps and self.gaps[path].kind == "invalid"

    def checking(self, path: str) -> "_Checking":
        """Return a context in which a ValueError makes `path` invalid."""
        return _Checking(self, path)

    def reject(self, path: str, error: Exception) -> None:
        self.gaps[path] = Gap("invalid", str(error))
        for name in [name for name in self.values if f"{name}.".startswith(f"{path}.")]:
            del self.values[name]


class _Checking:
    """The context of `Case.checking`. A class is three times as fast as `contextmanager`."""

    def __init__(self, case: Case, path: str) -> None:
        self._case, self._path = case, path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, ValueError):
            self._case.reject(self._path, error)
            return True
        return False


def validate(row: CaseRow, lanes: Lanes) -> Case:
    """Return the case that a row describes. `lanes` are by their folded names."""
    if "sampling" in row.fields and fold(str(row.fields["sampling"])) not in _SAMPLINGS:
        # A catalog's own column of this name may be about anything, such as a model's decoding.
        row.extra = row.extra | {"sampling": row.fields["sampling"]}
        row.fields = {name: value for name, value in row.fields.items() if name != "sampling"}
    case = _with_checked_fields(row)
    _check_structs(case)
    with case.checking("input_clues.evidence"):
        values.check_evidence(case.values.get("input_clues.evidence", {}))
    _store_as_json(case, "input", "input_clues")
    _check_snapshot(case)
    _check_lists(case)
    _assign_lanes(case, lanes)
    _check_gold(case, case.candidates)
    if (gap := case.gap("provenance")) and gap.kind in ("absent", "null", "blank"):
        case.values["provenance"] = "real"
        case.gaps.pop("provenance", None)
    return case


def validate_gold(row: CaseRow, lanes: list[Lane[Any]], refs: Collection[str]) -> Case:
    """Return a case with only the row's gold, checked for these lanes and candidates."""
    case = _with_checked_fields(row)
    case.lanes = lanes
    _check_gold(case, refs)
    return case


def has_input(fields: Mapping[str, Any]) -> bool:
    """Return whether the fields give a system anything to work on, apart from candidates."""
    clues = fields.get("input_clues")
    return any(not missing_kind(name, fields.get(name)) for name in ("input_text", "input")) or any(
        key not in _ABOUT_OTHER_CLUES and not missing_kind(f"input_clues.{key}", clue)
        for key, clue in (clues.items() if isinstance(clues, dict) else ())
    )


def gold_answers(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the gold by dotted field, with each list sorted whose order means nothing."""
    gold = {f"expected.{key}": value for key, value in fields.get("expected", {}).items()}
    gold |= {name: fields[name] for name in ("gold_target", "expected_action") if name in fields}
    answers = {path: value for path, value in gold.items() if not missing_kind(path, value)}
    for path in answers.keys() & BUILT_IN_GOLD.keys():
        if BUILT_IN_GOLD[path].is_unordered and isinstance(answers[path], list):
            items = {canonical(item): item for item in answers[path]}
            answers[path] = [items[text] for text in sorted(items)]
    return dict(sorted(answers.items()))


def comparable(path: str, value: Any) -> Any:
    """Return the gold at `path` in a form that is equal for two answers that mean the same."""
    normalise = BUILT_IN_GOLD[path].comparable if path in BUILT_IN_GOLD else None
    return normalise(value) if normalise else value


def _with_checked_fields(row: CaseRow) -> Case:
    case = Case(row)
    for path, kind in row.empty_cells.items():
        if missing_kind(path, dig(row.fields, path)):
            case.gaps[path] = Gap(kind)
    for parent, specs in _FIELDS_BY_PARENT:
        if holder := case.values.get(parent) if parent else row.fields:
            for key, spec in specs:
                if key in holder:
                    _check_field(case, holder, key, spec)
    return case


def _check_field(case: Case, holder: dict[str, Any], key: str, spec: Field) -> None:
    path = spec.name
    if kind := missing_kind(path, holder[key]):
        case.gaps[path] = Gap(kind)
        return
    try:
        value = values.checked(spec, holder[key], case.row.instants.get(path, {}))
    except ValueError as error:
        case.reject(path, error)
        return
    case.values[path] = dict(value) if spec.shape == "object" else value
    if spec.choices and key != path:
        holder[key] = value


def _check_structs(case: Case) -> None:
    """Move the unknown keys of a struct to `extra`, and reject it if one looks misspelt."""
    for name, known in _STRUCT_KEYS.items():
        with case.checking(name):
            for key, value in case.values.get(name, {}).items():
                if key not in known:
                    case.row.extra[f"{name}.{key}"] = value
                    if match := nearest(key, known, LIKELY_TYPO):
                        raise ValueError(f"it has {quote(key)}. Did you mean {quote(match)}?")


def _store_as_json(case: Case, *names: str) -> None:
    for name in names:
        if name in case.values:
            with case.checking(name):
                case.stored_json[name] = canonical(case.values[name])


def _check_snapshot(case: Case) -> None:
    with case.checking("candidate_snapshot"):
        if (snapshot := case.values.get("candidate_snapshot")) is not None:
            case.candidates = values.candidates(snapshot, case.row.instants["candidate_snapshot"])
            payloads = ",".join(payload for _, payload in case.candidates.values())
            case.stored_json["candidate_snapshot"] = f"[{payloads}]"
            if not case.is_invalid("snapshot_status"):
                case.values.setdefault("snapshot_status", "ok" if snapshot else "empty")
    with case.checking("snapshot_status"):
        if case.candidates and case.values.get("snapshot_status") == "empty":
            raise ValueError("it says empty, but the snapshot has candidates")


def _check_gold(case: Case, refs: Collection[str]) -> None:
    if (target := case.values.get("gold_target")) and target not in refs:
        case.values["gold_target"] = fold(target) if fold(target) in NO_TARGET else target.strip()
    if "expected" not in case.values:
        return
    expected = case.values["expected"]
    for path, spec in BUILT_IN_GOLD.items():
        if spec.check and path in case.values:
            with case.checking(path):
                spec.check(case.values[path], expected)
    for spec in own_gold(case.lanes):
        key = spec.name.removeprefix("expected.")
        if not case.gap(spec.name):
            with case.checking(spec.name):
                case.values[spec.name] = expected[key] = values.typed_gold(spec, expected[key])
    _store_as_json(case, "expected")
    _reject_misspelt_gold(case)
    for lane in case.lanes:
        for path, cause in lane.invalid_gold(case.values, refs).items():
            case.reject(path, ValueError(cause))


def _reject_misspelt_gold(case: Case) -> None:
    """Reject an absent key of `expected` if a key that no lane reads looks like it."""
    read = {spec.name for lane in case.lanes for spec in lane.gold}
    read.update(path for lane in case.lanes for path in lane.requires if is_gold(path))
    paths = [f"expected.{key}" for key in case.values.get("expected", {})]
    for path in (path for path in paths if path not in read and path not in FIELDS):
        lacking = sorted(name.removeprefix("expected.") for name in read.difference(paths))
        if match := nearest(key := path.removeprefix("expected."), lacking, _MISSPELT):
            cause = f"no lane reads {quote(key)}. Did you mean {quote(match)}?"
            case.reject(f"expected.{match}", ValueError(cause))


def _check_lists(case: Case) -> None:
    for name in ("aliases", "lanes"):
        if name in case.values:
            with case.checking(name):
                case.values[name] = [values.text(item) for item in case.values[name]]


def _assign_lanes(case: Case, lanes: Lanes) -> None:
    names = case.values.get("lanes", LANES_OF_SCOPE.get(case.values.get("claim_scope", ""), ()))
    keys = dict(zip(map(fold, names), names, strict=True))
    if unknown := [name for key, name in keys.items() if key not in lanes]:
        advice = suggest(unknown[0], [lane.name for lane in lanes.values()])
        case.reject("lanes", ValueError(f"{quote(unknown[0])} is not a lane. {advice}"))
    case.lanes = [lanes[key] for key in keys if key in lanes] or [UNASSIGNED]
