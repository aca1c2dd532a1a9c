"""A run's checks as JUnit XML, which CI services show as tests."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from goldcase.names import counted
from goldcase.report.scores import determinism_was_checked, gate_limit, gate_title, gate_value
from goldcase.results import Comparison, Score, Scores

# Class, name, whether it passed (None if it was skipped), message, and lines of detail.
_Test = tuple[str, str, bool | None, str, list[str]]
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_junit(result: Scores | Comparison) -> str:
    runs = [result.after] if isinstance(result, Comparison) else result.runs
    suites = {run.run["scorer"]: [*_contract(run), *_gates(run)] for run in runs}
    if isinstance(result, Comparison) and result.fail_on_regression:
        (tests,) = suites.values()
        tests.append(_regressions(result))
        if unpaired := result.left_out["only_before"] + result.left_out["case_changed"]:
            message = f"{counted(unpaired, 'case')} had no pair"
            tests.append(("comparison", "no regression on the other cases", None, message, []))
    root = ElementTree.Element("testsuites", _totals([at for own in suites.values() for at in own]))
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
        message = row["detail"] or f"it is {gate_value(row)}"
        yield gate_title(row), f"{row['metric']} {gate_limit(row)}", row["passed"], message, []


def _regressions(result: Comparison) -> _Test:
    lines = [
        f"{row['metric']} ({row['lane']}, {row['provenance']}): {row['detail']}"
        for row in result.regressions
    ]
    name = f"no regression from {result.before.run['scorer']}"
    return "comparison", name, not lines, counted(len(lines), "regression"), lines
