"""The pages of `verify` and `nightly`."""

from collections.abc import Iterator
from typing import Any

from goldcase.core.names import counted, listing
from goldcase.core.results import Nightly, Verification
from goldcase.report.layout import Element, Heading, table_of
from goldcase.report.readiness import screen

_DIFFERENCES_SHOWN = 50


def verification_page(result: Verification) -> Iterator[Element]:
    if result.passed:
        yield f"Build {result.build_id} is verified: its hashes, window and ledger all hold."
        return
    found = result.differences
    yield f"Build {result.build_id} failed verification, with {counted(len(found), 'difference')}:"
    yield table_of(found[:_DIFFERENCES_SHOWN], "check", "detail")
    if len(found) > _DIFFERENCES_SHOWN:
        yield "--format json lists them all."
    yield "Restore the files, or run `goldcase compile` to build from them as they are now."


def nightly_page(result: Nightly) -> Iterator[Element]:
    failed = [check for check in result.checks if not check["passed"]]
    failing = {file for check in failed if "leaked" in check["check"] for file in check["files"]}
    yield from screen(result.report, failing)
    yield from (Heading("Since the last build"), result.changes or "nothing changed")
    yield Heading("Checks")
    yield from verification_page(result.verification)
    if result.checks:
        yield table_of(
            map(_shown, result.checks), "source", "check", "value", "limit", "result", "measured on"
        )
    yield Heading("Nightly passed." if result.passed else "Nightly failed.")
    for check in failed:
        kinds = f": {listing(check['kinds'])}" if "kinds" in check else ""
        yield (
            f"{check['check']} is {check['limit']}, and {listing(check['files'], most=3)} "
            f"came to {_shown(check)['value']}{kinds}."
        )
        yield [check["detail"], *check["fix"].split("\n")]


def _shown(check: dict[str, Any]) -> dict[str, Any]:
    value = check["value"]
    shown = "no rows" if value is None else f"{value:.4g}" if isinstance(value, float) else value
    files = check["files"]
    return check | {
        "value": shown,
        "result": "pass" if check["passed"] else "FAIL",
        "measured on": files[0] if len(files) == 1 else counted(len(files), "file"),
    }
