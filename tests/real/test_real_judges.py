"""Calibration on the ratings of Kamalloo et al.'s annotators (NQ301) and LLM-Rubric's judges."""

import csv
import json
import random
from collections import Counter
from statistics import fmean

import pytest

from goldcase.scoring.calibration.ppi import Judged, calibrated
from goldcase.scoring.calibration.summary import kappa
from tests.support import SHARED, jsonl, needs_shared

pytestmark = needs_shared
NQ, RUBRIC = SHARED / "real/judge-nq301", SHARED / "real/judge-llm-rubric"


def table(file, **options):
    return list(csv.DictReader(file.read_text().splitlines(True), **options))


def draws(pairs, size, span):
    """Yield the calibrated estimate and the people's own, for 400 seeded samples."""
    for seed in range(400):
        rated = set(random.Random(seed).sample(range(len(pairs)), size))
        cases = [
            Judged(str(n), judge, people if n in rated else None)
            for n, (judge, people) in enumerate(pairs)
        ]
        yield calibrated(cases, span), calibrated(cases, span, weight=0)


def test_the_fixed_split_agrees_with_ppi_py(bench):
    known, joined = (
        json.loads((NQ / "ppi_reference.json").read_text()),
        table(NQ / "expected_join.csv"),
    )
    said = [{"case_id": f"r{n}", "answer": row["Model answer"]} for n, row in enumerate(joined)]
    bench.write("s.jsonl", jsonl(*said))
    grades = (
        {"case_id": f"r{n}", "scorer": "s", "value": row["gpt4"] == "1"}
        for n, row in enumerate(joined)
    )
    bench.write("gpt4.jsonl", jsonl(*grades))
    people = [one | {"human": row["human"]} for one, row in zip(said, joined, strict=True)]
    bench.write("raw/tenth.jsonl", jsonl(*people[::10]))
    bench.write("raw/all.jsonl", jsonl(*people))
    source = """kind = "ratings"
        columns = { value = "human", prediction = "answer" }
        defaults = { grader = "gpt4", labeller = "majority" }"""
    settings = f"""
        [sources.tenth]\n{source}\npath = "raw/tenth.jsonl"\nrandom = true
        [sources.all]\n{source}\npath = "raw/all.jsonl"
        [scorers.s]\npredictions = "s.jsonl"
        [graders.gpt4]\ngrades = "gpt4.jsonl"\nlanes = ["answer"]\njudge = true
    """
    case = {"lanes": ["answer"], "expected": {"answer": "unused"}}
    cases = [case | {"case_id": f"r{n}", "input": f"Row {n}"} for n in range(len(joined))]
    (row,) = bench.catalog(cases, settings).score("s").calibration
    names = (
        "calibrated",
        "calibrated_ci_low",
        "calibrated_ci_high",
        "human_ci_low",
        "human_ci_high",
        "kappa",
    )
    expected = [known["ppi_tuned_point"], *known["ppi_tuned"], *known["humans_only"], 0.694873]
    assert [row[name] for name in names] == pytest.approx(expected, abs=1e-6)
    assert [cell["ratings"] for cell in row["confusion"]] == [582, 137, 89, 678]


def test_a_good_judge_narrows_the_interval_by_a_fifth_and_it_still_covers():
    pairs = [(int(row["gpt4"]), int(row["human"])) for row in table(NQ / "expected_join.csv")]
    truth, found = fmean(people for _, people in pairs), list(draws(pairs, 150, 1))
    covered = fmean(abs(one.value - truth) <= one.half_width for one, _ in found)
    narrowing = fmean(one.half_width / alone.half_width for one, alone in found)
    assert covered >= 0.93
    assert narrowing <= 0.8


def test_a_useless_judge_costs_almost_nothing():
    people = {
        row["text_id"]: int(row["Q0"])
        for row in table(RUBRIC / "human_judges_real_convs_FIXED_ANON.tsv", delimiter="\t")
    }
    pairs = [
        (
            max(range(1, 5), key=lambda grade: float(row[f"answer{grade}_prob"])),
            people[row["text_id"]],
        )
        for row in table(RUBRIC / "gpt-3.5-turbo-16k_real_evaluations_FIXED.tsv", delimiter="\t")
        if row["criterion"] == "Q0"
    ]
    assert kappa(Counter(pairs)) == pytest.approx(-0.034861, abs=1e-6)
    for size in (50, 150):
        ratio = fmean(one.half_width / alone.half_width for one, alone in draws(pairs, size, 3))
        assert ratio <= 1.02
