"""Classes and labels are equal if their values are, and no spelling is rewritten."""

import pytest

from goldcase.lanes.labels import label_name
from tests.scoring.support import fractions, with_saved
from tests.support import gold_case, jsonl, rows

RATERS = '[sources.raters]\nkind = "judgements"\npath = "raw/said.jsonl"\n'
OVERLAY = '[sources.fixes]\nkind = "overlay"\npath = "raw/fixes.jsonl"\n'
STANDING = "SELECT expected, adjudication.status FROM cases ORDER BY case_id"


def labelled(case_id, expected):
    return gold_case(case_id, lanes=["labels"], expected=expected)


def judge(bench, **answers):
    judgements = (
        {"case_id": case_id, "labeller": f"r{index}", "expected": expected}
        for case_id, said in answers.items()
        for index, expected in enumerate(said)
    )
    bench.write("raw/said.jsonl", jsonl(*judgements))


@pytest.mark.parametrize(
    "same", [(1, 1.0, "1", " 1.00"), (0, -0.0, "-0.0"), (True, "True", "TRUE"), (0.5, "0.5")]
)
def test_spellings_of_one_value(same):
    assert len(set(map(label_name, same))) == 1


def test_codes_and_versions_stay_apart():
    names = [7, "007", "07.0", "3.1", "3.10", "1.0.0", 1, True, "1e3", 1000, "spam", "Spam"]
    assert len(set(map(label_name, [*names, "9007199254740993", "9007199254740992.0"]))) == 14


def test_scores_and_floors(bench):
    cases = [
        labelled("a", {"class": "True", "labels": [1.0, "false"]}),
        labelled("b", {"class": "1.0", "labels": ["007"]}),
    ]
    said = {"a": {"class": True, "labels": [False, 1.0]}, "b": {"class": 1, "labels": [7]}}
    gate = '[[gates]]\nlane = "labels"\nmin = { "recall:True" = 1 }'
    result = with_saved(bench, cases, gate, s=said).score("s")
    assert fractions(result)["class_accuracy"] == (2, 2)
    assert fractions(result)["exact_match"] == (1, 2)
    assert result.passed


def test_labellers_agree_by_value(bench):
    judge(
        bench,
        a=[{"class": "1.0"}, {"class": 1}],
        b=[{"class": True}, {"class": "TRUE"}],
        c=[{"labels": [2, "10"]}, {"labels": ["10.0", "2"]}],
        d=[{"labels": ["007"]}, {"labels": [7]}],
    )
    workspace = bench.catalog([{"case_id": at, "lanes": ["labels"]} for at in "abcd"], RATERS)
    agreement = {row["field"]: row["percent"] for row in workspace.compile().agreement}
    assert agreement == {"expected.class": 1, "expected.labels": 0.5}
    assert rows(workspace, STANDING) == [
        ('{"class":"1.0"}', "double_labeled"),
        ('{"class":true}', "double_labeled"),
        ('{"labels":["10",2]}', "double_labeled"),
        (None, "disputed"),
    ]


def test_an_overlay_that_agrees_by_value_is_no_conflict_and_keeps_its_spelling(bench):
    judge(bench, a=[{"class": 1}, {"class": 1}])
    bench.write("raw/fixes.jsonl", jsonl({"case_id": "a", "expected": {"class": "1.0"}}))
    workspace = bench.catalog([labelled("a", {"class": 0})], RATERS + OVERLAY)
    workspace.compile()
    assert rows(workspace, STANDING) == [('{"class":"1.0"}', "double_labeled")]
    assert rows(workspace, "FROM case_reasons WHERE severity = 'blocked'") == []
