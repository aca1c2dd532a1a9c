"""What a case's judgements decide."""

import random

import krippendorff
import numpy
import pytest
from sklearn.metrics import cohen_kappa_score

from tests.support import candidate, gold_case, jsonl, rows, standing

RATERS = '[sources.raters]\nkind = "judgements"\npath = "raw/said.*"\n'
UNLABELLED = {"without": ["gold_target"], "adjudication": {"owner": "team"}}


def said(labeller, target="a", **more):
    return {"case_id": "c", "labeller": labeller, "gold_target": target} | more


def ruling(target, note="the newer source", labeller="lead", **more):
    return said(labeller, target, role="adjudicator", note=note, **more)


def judged(bench, *judgements, settings="", **changes):
    bench.write("raw/said.jsonl", jsonl(*judgements))
    return bench.catalog([gold_case(**UNLABELLED | changes)], RATERS + settings)


def agreement_of(bench, raters_by_units):
    units = range(len(raters_by_units[0]))
    judgements = [
        {"case_id": str(unit), "labeller": f"r{rater}", "expected": {"class": value}}
        for rater, values in enumerate(raters_by_units)
        for unit, value in enumerate(values)
        if value is not None
    ]
    bench.write("raw/said.jsonl", jsonl(*judgements))
    workspace = bench.catalog([{"case_id": str(unit)} for unit in units], RATERS)
    (row,) = workspace.compile().agreement
    return row


MODEL = {"labeller_kind": "model"}
AUTHOR = '[gold]\nnot_owners = ["Dev"]\n'
ONE = "[gold]\nmin_labellers = 1\n"
FEW = ["not_double_labeled"]


@pytest.mark.parametrize(
    ("judgements", "settings", "status", "target", "reasons"),
    [
        ([said("x")], "", "single_labeled", "a", FEW),
        ([said("x")], ONE, "single_labeled", "a", []),
        ([said("x"), said("y")], "", "double_labeled", "a", []),
        ([said("x"), said(" X ")], "", "single_labeled", "a", FEW),
        ([said("x"), said("y")], "[gold]\nmin_labellers = 3", "single_labeled", "a", FEW),
        ([said("x"), said("y"), said("z", "b")], "", "disputed", None, ["disputed"]),
        ([said("x"), said("y", "b"), said("x", "b")], "", "double_labeled", "b", []),
        ([said("x"), said("y", "b"), ruling("b")], "", "adjudicated", "b", []),
        (
            [said("x"), said("y", "b"), ruling("b"), ruling("a", labeller="z")],
            "",
            "adjudicated",
            "a",
            [],
        ),
        ([said("x"), said("y", "b"), ruling("b", " ")], "", "disputed", None, ["disputed"]),
        ([ruling("b")], "", "single_labeled", "b", FEW),
        ([said("x"), ruling("b", labeller="x")], "", "single_labeled", "b", FEW),
        ([said("x"), said("dev")], AUTHOR, "single_labeled", "a", FEW),
        ([said("x"), said("y"), said("dev", "b")], AUTHOR, "double_labeled", "a", []),
        ([said("dev")], AUTHOR + "min_labellers = 1", "unlabeled", "a", FEW),
        (
            [said("x"), said("y", "b"), ruling("b", labeller="dev")],
            AUTHOR,
            "disputed",
            None,
            ["disputed"],
        ),
        ([said("x"), said("m", **MODEL)], "", "double_labeled", "a", ["model_labelled"]),
        ([said("x"), said("y"), said("m", **MODEL)], "", "double_labeled", "a", []),
        (
            [said("m", **MODEL), said("n", **MODEL)],
            "[gold]\nallow_model_labels = true",
            "double_labeled",
            "a",
            [],
        ),
        (
            [said("x"), said("y", "b"), ruling("b", **MODEL)],
            "",
            "adjudicated",
            "b",
            ["model_labelled"],
        ),
        ([said("x"), said("m", "b", **MODEL), ruling("b")], "", "adjudicated", "b", []),
        ([said("x"), said("y", None, expected_action="confirm")], "", "single_labeled", "a", FEW),
        (
            [said("x"), said("y", input_sha256="0" * 64)],
            "",
            "single_labeled",
            "a",
            [*FEW, "stale_labels"],
        ),
        (
            [said("x"), said("y"), said("z", "b", input_sha256="0" * 64)],
            "",
            "double_labeled",
            "a",
            [],
        ),
        (
            [
                said("x", "b", labelled_at="2026-08-02"),
                said("x", labelled_at="2026-08-01"),
                said("y", "b"),
            ],
            "",
            "double_labeled",
            "b",
            [],
        ),
    ],
)
def test_judgements_decide(bench, judgements, settings, status, target, reasons):
    workspace = judged(bench, *judgements, settings=settings)
    assert standing(workspace)[1] == reasons
    assert rows(workspace, "SELECT adjudication.status, gold_target FROM cases") == [
        (status, target)
    ]


def test_judgements_replace_what_the_catalog_declares_and_the_case_hash_follows(bench):
    declared = {"without": [], "adjudication": {"status": "adjudicated", "owner": "team"}}
    workspace = judged(bench, said("x", "b"), **declared)
    assert standing(workspace) == ("shadow", FEW)
    (hashed,) = rows(workspace, "SELECT case_sha256 FROM cases")
    bench.catalog([gold_case(gold_target="b")]).compile()
    assert rows(workspace, "SELECT case_sha256 FROM cases") == [hashed]


def test_the_systems_author_can_neither_change_nor_unsettle_declared_gold(bench):
    declared = {"without": [], "adjudication": {"status": "double_labeled", "owner": "team"}}
    workspace = judged(bench, said("dev", "b"), settings=AUTHOR, **declared)
    assert (standing(workspace), workspace.cases()["gold_target"].item()) == (("gate", []), "a")


def test_labels_are_a_set_and_the_catalogs_order_stands(bench):
    answers = [
        said(name, None, expected={"labels": list(at)})
        for name, at in {"x": "ab", "y": "bab"}.items()
    ]
    workspace = judged(bench, *answers, lanes=["labels"], expected={"labels": ["b", "a"], "k": 1})
    assert standing(workspace, lane="labels") == ("gate", [])
    assert rows(workspace, "SELECT expected FROM cases") == [('{"k":1,"labels":["b","a"]}',)]


def test_a_judgement_without_a_hash_is_bound_to_the_input_at_first_sight(bench):
    first = [said("x"), said("y")]
    assert standing(judged(bench, *first)) == ("gate", [])
    edited = {"candidate_snapshot": [candidate("a")]}
    stale = ("shadow", [*FEW, "stale_labels"])
    assert standing(judged(bench, *first, **edited)) == stale
    judged(bench, said("z", case_id="gone"), **edited).compile()
    assert standing(judged(bench, *reversed(first), **edited)) == stale
    copy = bench.write("raw/said.ndjson", jsonl(*first))
    assert standing(judged(bench, *first, **edited)) == stale
    copy.unlink()
    assert standing(judged(bench, *first, *first, **edited)) == ("gate", [])
    assert standing(judged(bench, *first, *first)) == ("gate", [])


def test_every_row_is_accounted_for(bench):
    bench.write(
        "raw/said.csv",
        "item,Labeler,expected_action,role,input_sha256\n"
        "c,x,追问,,\nnone,x,ask,,\nc,,ask,,\nc,y,wave,,\nc,y,,,\nc,y,ask,boss,\nc,y,ask,,12\n,y,ask,,\n",
    )
    settings = 'columns.case_id = "item"\nvalues.expected_action = { "追问" = "ask" }'
    workspace = bench.catalog([gold_case()], RATERS + settings)
    report = workspace.compile()
    assert (report.ledger[1]["read"], report.ledger[1]["accepted"]) == (8, 1)
    assert rows(workspace, "SELECT row, reason, split_part(detail, ':', 1) FROM rejected") == [
        (3, "unknown_case", "no catalog has a case with this id"),
        (4, "invalid_value", "it has no labeller"),
        (5, "invalid_value", "expected_action"),
        (6, "invalid_value", "it has none of gold_target, expected_action, expected"),
        (7, "invalid_value", "role"),
        (8, "invalid_value", "input_sha256"),
        (9, "missing_id", "its id is blank, or is not text"),
    ]
    assert len(report.warnings) == 3


@pytest.mark.parametrize(("seed", "raters"), [(0, 2), (1, 2), (2, 3), (3, 5)])
def test_agreement_matches_other_libraries(bench, seed, raters):
    draw = random.Random(seed)
    truth = [draw.randrange(4) for _ in range(60)]
    table = [
        [draw.choice([value, value, draw.randrange(4), None]) for value in truth]
        for _ in range(raters)
    ]
    row = agreement_of(bench, table)
    alpha = krippendorff.alpha(numpy.array(table, dtype=float), level_of_measurement="nominal")
    units = [[value for value in unit if value is not None] for unit in zip(*table, strict=True)]
    units = [unit for unit in units if len(unit) > 1]
    kappa = pytest.approx(cohen_kappa_score(*zip(*units, strict=True))) if raters == 2 else None
    assert (row["items"], row["kappa"], row["alpha"]) == (len(units), kappa, pytest.approx(alpha))
    assert row["percent"] == pytest.approx(sum(len(set(at)) == 1 for at in units) / len(units))


def test_agreement_on_one_answer_has_no_coefficient(bench):
    row = agreement_of(bench, [[1, 1], [1, 1]])
    assert (row["percent"], row["kappa"], row["alpha"]) == (1, None, None)
