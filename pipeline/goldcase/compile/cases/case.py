"""Validate a mapped row into a case. A fault never loses the case: it becomes a gap."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple
from unicodedata import normalize

from goldcase.compile.cases import values
from goldcase.compile.cases.rows import CaseRow
from goldcase.core.canonical import canonical, input_sha256, sha256
from goldcase.core.cells import missing_kind
from goldcase.core.json_values import ABSENT, dig
from goldcase.core.names import LIKELY_TYPO, fold, nearest, quote, suggest
from goldcase_schemas.fields import (
    EXCLUDE,
    EXPORTED_FIELDS,
    FIELDS,
    FREE_FORM,
    INPUT_FIELDS,
    REF_LISTS,
    ROLE_KEYS,
    WRITE_KEYS,
    Field,
    is_gold,
)
from goldcase_schemas.lanes import LANES_OF_SCOPE, UNASSIGNED, Lane
from goldcase_schemas.vocabulary import NO_TARGET

_ABOUT_OTHER_CLUES = ("company_time", "title_time", "evidence")
_MISSPELT = 0.8  # low enough for two swapped letters in six
_STRUCT_KEYS = {
    name: [path.partition(".")[2] for path in FIELDS if path.startswith(f"{name}.")]
    for name in ("adjudication", "privacy_check")
}
# Each run of fields that have one parent, which most cases lack.
_FIELDS_BY_PARENT = [
    (parent, [(spec.name.rpartition(".")[2], spec) for spec in specs])
    for parent, specs in groupby([*FIELDS.values(), EXCLUDE], lambda at: at.name.rpartition(".")[0])
]


class Gap(NamedTuple):
    kind: str
    detail: str | None = None


class Finding(NamedTuple):
    field: str
    path: str
    kind: str
    allowed_because: str | None

    @property
    def is_unmapped(self) -> bool:
        return self.field.startswith("extra.")


@dataclass
class Case:
    row: CaseRow
    values: dict[str, Any] = field(default_factory=dict)  # the valid ones, by dotted field
    gaps: dict[str, Gap] = field(default_factory=dict)
    stored_json: dict[str, str] = field(default_factory=dict)
    candidates: dict[str, tuple[datetime, str]] = field(default_factory=dict)
    lanes: list[Lane] = field(default_factory=list)
    # What the later steps find out.
    disputed: set[str] = field(default_factory=set)  # gold fields
    overlay_conflicts: set[str] = field(default_factory=set)  # gold fields
    is_stale: bool = False
    findings: list[Finding] = field(default_factory=list)
    withheld: frozenset[str] = frozenset()  # the fields that no build may hold

    @property
    def has_finding(self) -> bool:
        """Return whether a finding blocks the case."""
        return any(not (found.allowed_because or found.is_unmapped) for found in self.findings)

    @property
    def has_failed_check(self) -> bool:
        return self.values.get("privacy_check.passed") is False

    @cached_property
    def input_sha256(self) -> str | None:
        # A hash that left out an invalid field would be the hash of some other case.
        is_whole = not any(map(self.is_invalid, INPUT_FIELDS))
        return input_sha256(self.values | self.stored_json) if is_whole else None

    @property
    def content_sha256(self) -> str:
        """Return the hash of all that an export carries of the case, which an approval is of."""
        content = {name: self.values[name] for name in EXPORTED_FIELDS if name in self.values}
        for name, value in content.items():
            content[name] = value.isoformat() if isinstance(value, datetime) else value
        return sha256(canonical(content))

    @property
    def has_input(self) -> bool:
        return "input_text" in self.values or any(
            key not in _ABOUT_OTHER_CLUES and not missing_kind(f"input_clues.{key}", clue)
            for key, clue in self.values.get("input_clues", {}).items()
        )

    @property
    def needed_gold(self) -> list[str]:
        return list(dict.fromkeys(p for lane in self.lanes for p in lane.requires if is_gold(p)))

    @property
    def direct_gold(self) -> list[str]:
        return sorted({str(name).strip() for name in self.values.get("expected.direct", ())})

    @property
    def lacks_specs(self) -> bool:
        known = self.row.terms.spec_ids
        return known is not None and not known.issuperset(self.direct_gold)

    def has_candidate(self, ref: str | int) -> bool:
        """Compare as scoring does, without regard to padding or to how an accent is encoded."""
        spelt = (normalize("NFC", known.strip()) for known in self.candidates)
        return ref in self.candidates or normalize("NFC", str(ref).strip()) in spelt

    def gap(self, path: str) -> Gap | None:
        """Why the case has no value at `path`, if it has none."""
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
        """A ValueError inside makes `path` invalid."""
        return _Checking(self, path)

    def reject(self, path: str, error: Exception) -> None:
        self.gaps[path] = Gap("invalid", str(error))
        for name in [name for name in self.values if f"{name}.".startswith(f"{path}.")]:
            del self.values[name]


class _Checking:
    """A class, which takes a third of the time that `contextmanager` would."""

    def __init__(self, case: Case, path: str) -> None:
        self._case, self._path = case, path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, ValueError):
            self._case.reject(self._path, error)
            return True
        return False


def validate(row: CaseRow, lanes: Mapping[str, Lane]) -> Case:
    case = Case(row)
    for path, kind in row.empty_cells.items():
        if missing_kind(path, dig(row.fields, path)):
            case.gaps[path] = Gap(kind)
    _check_fields(case)
    _check_structs(case)
    _check_free_form(case)
    _check_snapshot(case)
    _check_lists(case)
    _assign_lanes(case, lanes)
    _check_gold_of_lanes(case)
    if (gap := case.gap("provenance")) and gap.kind in ("absent", "null", "blank"):
        case.values["provenance"] = "real"
        case.gaps.pop("provenance", None)
    return case


def _check_fields(case: Case) -> None:
    for parent, specs in _FIELDS_BY_PARENT:
        if holder := case.values.get(parent) if parent else case.row.fields:
            for key, spec in specs:
                if key in holder:
                    _check_field(case, holder, key, spec)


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
    """A struct has no room for other keys. They go to `extra`, unless they look misspelt."""
    for name, known in _STRUCT_KEYS.items():
        with case.checking(name):
            for key, value in case.values.get(name, {}).items():
                if key not in known:
                    case.row.extra[f"{name}.{key}"] = value
                    if match := nearest(key, known, LIKELY_TYPO):
                        raise ValueError(f"it has {quote(key)}. Did you mean {quote(match)}?")


def _check_free_form(case: Case) -> None:
    with case.checking("input_clues.evidence"):
        values.check_evidence(case.values.get("input_clues.evidence", {}))
    with case.checking("expected.writes"):
        for write in case.values.get("expected.writes", []):
            if not write.get("op"):
                raise ValueError("a write has no op")
            values.check_keys(write, WRITE_KEYS, "a write")
    with case.checking("expected.current_role"):
        role = case.values.get("expected.current_role")
        if isinstance(role, dict) and role.keys() & ROLE_KEYS:
            values.check_keys(role, ROLE_KEYS, "the role")
        if isinstance(role, dict) and all(missing_kind("", part) for part in role.values()):
            raise ValueError("the role has neither a company nor a title")
    with case.checking("expected.max_confidence"):
        low, high = (case.values.get(f"expected.{end}_confidence") for end in ("min", "max"))
        if low is not None and high is not None and low > high:
            raise ValueError(f"{high} is below min_confidence, {low}")
    for name in FREE_FORM:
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
    if (target := case.values.get("gold_target")) and target not in case.candidates:
        case.values["gold_target"] = fold(target) if fold(target) in NO_TARGET else target.strip()


def _check_gold_of_lanes(case: Case) -> None:
    """Reject the gold that a lane would pass over, or that no answer could match."""
    gold = case.values.get("expected", {})
    read = {path for lane in case.lanes for path in (*lane.requires, *lane.also_reads)}
    paths = [f"expected.{key}" for key in gold]
    for path in (path for path in paths if path not in read and path not in FIELDS):
        lacking = (at.removeprefix("expected.") for at in read if is_gold(at) and at not in paths)
        if match := nearest(key := path.removeprefix("expected."), sorted(lacking), _MISSPELT):
            cause = f"no lane reads {quote(key)}. Did you mean {quote(match)}?"
            case.reject(f"expected.{match}", ValueError(cause))
    for path in read.intersection(REF_LISTS) if case.candidates else ():
        with case.checking(path):
            for ref in case.values.get(path, ()):
                if not case.has_candidate(ref):
                    raise ValueError(f"{quote(ref)} is not a candidate of its snapshot")


def _check_lists(case: Case) -> None:
    for name in ("aliases", "lanes"):
        if name in case.values:
            with case.checking(name):
                case.values[name] = [values.text(item) for item in case.values[name]]


def _assign_lanes(case: Case, lanes: Mapping[str, Lane]) -> None:
    by_fold = {fold(name): lane for name, lane in lanes.items()}
    names = case.values.get("lanes", LANES_OF_SCOPE.get(case.values.get("claim_scope", ""), ()))
    with case.checking("lanes"):
        for name in names:
            if fold(name) not in by_fold:
                raise ValueError(f"{quote(name)} is not a lane. {suggest(name, lanes)}")
    known = (by_fold[key] for key in dict.fromkeys(map(fold, names)) if key in by_fold)
    case.lanes = list(known) or [UNASSIGNED]
