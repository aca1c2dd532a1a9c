"""A run's checks as JUnit XML, which CI services show as tests."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from goldcase.core.names import counted
from goldcase.core.results import Comparison, Rows, Score, Scores
from goldcase.report.comparison import unmatched_summary
from goldcase.report.scores import (
    determinism_was_checked,
    gate_interval,
    gate_limit,
    gate_title,
    gate_value,
)

# Class, name, whether it passed (None if it was skipped), message, and lines of detail.
_Test = tuple[str, str, bool | None, str, list[str]]
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_junit(result: Scores | Comparison) -> str:
    runs = [result.after] if isinstance(result, Comparison) else result.runs
    suites = {run.run["scorer"]: [*_contract(run), *_gates(run)] for run in runs}
    if isinstance(result, Comparison):
        (tests,) = suites.values()
        tests += _comparison(result)
    root = ElementTree.Element(
        "testsuites", _totals([check for own in suites.values() for check in own])
    )
    for scorer, tests in suites.items():
        _add_suite(root, scorer, tests)
    ElementTree.indent(root)
    text = _NOT_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


def _totals(tests: list[_Test]) -> dict[str, str]:
    outcomes = [passed for _, _, passed, _, _ in tests]
    counts = {"tests": len(tests), "failures": outcomes.count(False), "errors": 0}
    return {name: str(n) for name, n in (counts | {"skipped": outcomes.count(None)}).items()}


def _add_suite(root: ElementTree.Element, scorer: str, tests: list[_Test]) -> None:
    suite = ElementTree.SubElement(root, "testsuite", _totals(tests), name=f"goldcase {scorer}")
    for group, name, passed, message, lines in tests:
        test = ElementTree.SubElement(suite, "testcase", classname=group, name=name)
        if not passed:
            tag = "skipped" if passed is None else "failure"
            ElementTree.SubElement(test, tag, message=message).text = "\n".join(lines)


def _contract(score: Score) -> Iterator[_Test]:
    for check, count in score.contract.items():
        if check == "nondeterministic" and not determinism_was_checked(score):
            yield "contract", check, None, "determinism was not checked", []
            continue
        lines = [
            f"{row['case_id']} ({row['lane']}): {row['detail']}"
            for row in score.failures
            if row["check"] == check
        ]
        yield "contract", check, not count, counted(count, "case"), lines


def _gates(score: Score) -> Iterator[_Test]:
    for row in score.gates:
        interval = f" (95% interval {gate_interval(row)})" * bool(gate_interval(row))
        message = row["detail"] or f"it is {gate_value(row)}{interval}"
        yield gate_title(row), f"{row['metric']} {gate_limit(row)}", row["passed"], message, []


def _comparison(result: Comparison) -> Iterator[_Test]:
    """Return a comparison's tests. A finding that does not fail it is a skipped test."""
    baseline, failed = result.before.run["scorer"], False if result.fail_on_regression else None
    if result.regressions or result.fail_on_regression:
        lines = _drop_lines(result.regressions)
        name, message = f"no regression from {baseline}", counted(len(lines), "regression")
        yield "comparison", name, failed if lines else True, message, lines
    if lines := _drop_lines(result.inconclusive):
        message = counted(len(lines), "inconclusive drop")
        yield "comparison", f"no inconclusive drop from {baseline}", None, message, lines
    if result.unmatched:
        lines = [f"{row['lane']}: {row['detail']}. {row['fix']}" for row in result.unmatched]
        message = f"{unmatched_summary(result)} not compared"
        yield "comparison", f"every case and gate of {baseline} is compared", failed, message, lines


def _drop_lines(drops: Rows) -> list[str]:
    return [
        f"{row['metric']} ({row['lane']}, {row['provenance']}): {row['detail']}" for row in drops
    ]
