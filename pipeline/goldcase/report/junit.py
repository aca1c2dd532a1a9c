"""A run's checks as JUnit XML, which CI services show as tests."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from goldcase.names import counted
from goldcase.report.scores import determinism_was_checked, gate_limit, gate_title, gate_value
from goldcase.results import Comparison, Score

# Class, name, whether it passed (None if it was skipped), message, and lines of detail.
_Test = tuple[str, str, bool | None, str, list[str]]
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_junit(result: Score | Comparison) -> str:
    score = result if isinstance(result, Score) else result.after
    tests = [*_contract(score), *_gates(score)]
    if isinstance(result, Comparison) and result.fail_on_regression:
        tests.append(_regressions(result))
        if unpaired := result.left_out["only_before"] + result.left_out["case_changed"]:
            message = f"{counted(unpaired, 'case')} had no pair"
            tests.append(("comparison", "no regression on the other cases", None, message, []))
    outcomes = [passed for _, _, passed, _, _ in tests]
    counts = {"tests": len(tests), "failures": outcomes.count(False), "errors": 0}
    totals = {name: str(n) for name, n in (counts | {"skipped": outcomes.count(None)}).items()}
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(
        root, "testsuite", totals, name=f"goldcase {score.run['scorer']}"
    )
    for group, name, passed, message, lines in tests:
        test = ElementTree.SubElement(suite, "testcase", classname=group, name=name)
        if not passed:
            tag = "skipped" if passed is None else "failure"
            ElementTree.SubElement(test, tag, message=message).text = "\n".join(lines)
    ElementTree.indent(root)
    text = _NOT_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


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
