"""What the API's jobs return. `dataclasses.asdict` of each is the command's JSON."""

from dataclasses import dataclass
from typing import Any

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Report:
    """A build's readiness. Each list has the rows of the table of the same name."""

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


@dataclass(frozen=True)
class Verification:
    """`differences` has a `check` and a `detail` for each thing that no longer matches."""

    build_id: str
    passed: bool
    differences: Rows


@dataclass(frozen=True)
class Nightly:
    """`checks` has a `source`, `check`, `value`, `limit`, `passed` and `files` for each limit."""

    build_id: str
    passed: bool
    checks: Rows
    changes: list[str]
    verification: Verification
    report: Report
