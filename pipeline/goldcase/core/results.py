"""What the API's jobs return. `dataclasses.asdict` of each is the command's JSON."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]
Rows = list[Row]


def by(rows: Rows, key: str) -> dict[str, Rows]:
    groups: dict[str, Rows] = {}
    for row in rows:
        groups.setdefault(row[key], []).append(row)
    return groups


@dataclass(frozen=True)
class Added:
    """`sources` has a row for each file, or for each of its sheets or lists of records."""

    sources: Rows
    warnings: list[str]


@dataclass(frozen=True)
class Report:
    """A build's readiness. Each `Rows` but the last three is the table of the same name."""

    build_id: str
    window: dict[str, str | None]
    ledger: Rows
    ledger_reasons: Rows
    missingness: Rows
    bundle_counts: Rows
    lane_readiness: Rows
    source_readiness: Rows
    blockers: Rows
    maturity: Rows
    warnings: list[str]
    leak_causes: list[dict[str, str]] = field(default_factory=list)  # source, file, cause, detail
    split_readiness: Rows = field(default_factory=list)
    agreement: Rows = field(default_factory=list)
    privacy_findings: Rows = field(default_factory=list)
    archives: Rows = field(default_factory=list)
    daily: Rows = field(default_factory=list)  # source, day, accepted, leaked, set_aside
    funnel: Rows = field(default_factory=list)  # source, kind, step, records
    differing_strata: Rows = field(default_factory=list)
    files_cached: int | None = field(default=None, compare=False)  # of the ledger's, in a compile


@dataclass(frozen=True)
class Verification:
    """`differences` has a `check` and a `detail` for each thing that no longer matches."""

    build_id: str
    passed: bool
    differences: Rows


@dataclass(frozen=True)
class Nightly:
    """`checks` has a `source`, `check`, `value`, `limit`, `passed` and `files` for each limit.

    A check that failed also says what is wrong in `detail`, and what to do in `fix`.
    """

    build_id: str
    passed: bool
    checks: Rows
    changes: list[str]
    verification: Verification
    report: Report


@dataclass(frozen=True)
class Score:
    """One run. `run` is its row of the table `runs`, and `metrics` its rows of `run_metrics`."""

    run_id: str
    build_id: str
    passed: bool
    metrics: Rows
    contract: dict[str, int]
    gates: Rows
    groups: Rows
    failures: Rows
    wrong: Rows
    run: dict[str, Any]
    warnings: list[str]
    per_label: Rows = field(default_factory=list)
    confusion: Rows = field(default_factory=list)
    held_out: int = 0  # ready holdout cases that were not scored
    page: str | None = None  # its HTML report, within the workspace
    slices: Rows = field(default_factory=list)  # rows like `metrics`, with `by` and `slice`
    calibration: Rows = field(default_factory=list)  # for each judge that people have rated


@dataclass(frozen=True)
class Scores:
    """Several scorers on one build. It has `passed` if they all have."""

    build_id: str
    passed: bool
    runs: list[Score]
    warnings: list[str]


@dataclass(frozen=True)
class Comparison:
    """Two runs, on the cases that they share.

    `after` decides `passed`, and with `fail_on_regression` so do `regressions` and `unmatched`.
    """

    passed: bool
    paired: int
    left_out: dict[str, int]
    metrics: Rows
    groups: Rows
    changed: Rows
    regressions: Rows
    fail_on_regression: bool
    before: Score
    after: Score
    warnings: list[str]
    page: str | None = None
    tolerance: float | None = None
    inconclusive: Rows = field(default_factory=list)  # drops that chance could explain
    unmatched: Rows = field(default_factory=list)  # cases and gates that only `before` has
    slices: Rows = field(default_factory=list)  # rows like `metrics`, with `by` and `slice`
    worse_slices: Rows = field(default_factory=list)  # those that got worse while the total did not
    calibration: Rows = field(default_factory=list)  # the change by the judge, people and both


@dataclass(frozen=True)
class Profile:
    """`params` has each tunable one's `param`, `value`, `default`, `range` and `about`."""

    scorer: str
    name: str
    active: bool
    overrides: dict[str, Any]
    params: Rows


@dataclass(frozen=True)
class Plan:
    """What scoring would do. `calls` has a row for each scorer and lane."""

    build_id: str
    calls: Rows
    warnings: list[str]


@dataclass(frozen=True)
class Events:
    """The audit of a build's events. Each `Rows` has those of the table of the same name."""

    build_id: str
    window: dict[str, str | None]
    event_kinds: Rows
    event_counts: Rows
    attribution_hits: Rows
    importance_range: Rows
    warnings: list[str]


@dataclass(frozen=True)
class Todo:
    """Each step has `summary`, `lanes`, `status`, `reasons`, `effort`, `fixes` and `cases`."""

    build_id: str
    steps: Rows
    warnings: list[str]


@dataclass(frozen=True)
class Story:
    """`records` are an id's rows in exports, and those set aside. A task may have many `cases`."""

    build_id: str
    id: str
    records: Rows
    cases: Rows
    warnings: list[str]


@dataclass(frozen=True)
class Written:
    """A new file, and the source that reads it. `file` is None if there was nothing to write."""

    file: str | None
    source: str | None
    case_ids: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Drafted(Written):
    """`strata` has each one's `source`, `stratum`, `tasks`, `available`, `wanted` and `drawn`."""

    strata: Rows


@dataclass(frozen=True)
class Exported:
    """`lanes` has each one's `cases`, and those `exported` or left out for each reason."""

    build_id: str
    format: str
    out: str
    files: list[str]
    cases: int
    lanes: Rows
    warnings: list[str]


@dataclass(frozen=True)
class Diff:
    """`counts` are of cases. `changes` has a row for each field or lane of a case that changed."""

    before: dict[str, str]  # name, build_id
    after: dict[str, str]
    counts: dict[str, int]
    changes: Rows
    lanes: Rows
    warnings: list[str]
    specs: Rows = field(default_factory=list)  # source, spec_id, change


BUILDS_SHOWN = 30


@dataclass(frozen=True)
class Overview:
    steps: Rows
    history: Rows  # lane_readiness with build_id and window_end, oldest first
    cases: int
    synthetic: int  # of the cases that are ready in some lane
    stories: Iterator[Rows]  # in batches, so that a full page stops the reading


@dataclass(frozen=True)
class Pulled:
    """`files` has each new one's `source`, `file`, `start`, `end`, `rows` and `bytes`."""

    files: Rows


@dataclass(frozen=True)
class Frozen(Written):
    """`cases` has each one's `case_id`, `status`, `candidates`, `change` and `detail`.

    It has `passed` unless the provider failed on some case.
    """

    passed: bool
    cases: Rows


@dataclass(frozen=True)
class Review:
    """A running app. `links` has each `person`, their `role`, their `link` and the items `left`."""

    links: Rows
    warnings: list[str]
