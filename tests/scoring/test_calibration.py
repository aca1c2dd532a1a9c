"""Correcting a judge with people's ratings. The ratings here are invented."""

import json
import random

import pytest

from goldcase import ConfigError
from goldcase.core.outputs import output_of
from goldcase.report.comparison import comparison_page
from goldcase.report.layout import as_text
from goldcase.report.scores import score_page
from goldcase.scoring.calibration.ppi import Judged, calibrated, more_ratings
from tests.review.support import Person, judged
from tests.scoring.support import by_metric
from tests.support import jsonl, rows

GATE = '[[gates]]\nlane = "answer"\nmin = { helpful_calibrated = 0.4 }\n'
RATINGS = '[sources.people]\nkind = "ratings"\npath = "raw/ratings.*"\n'


def rate_all(workspace, *runs, most=1_000, **options):
    """Rate as people who like only answers that start with "good", and return the screens."""
    screens = []
    with workspace.review("first", rate=runs, **options) as app:
        person = Person(app.links[0])
        screen = person.screen
        while screen and len(screens) < most:
            screens.append(screen)
            liked = screen["output"]["answer"].startswith("good")
            screen = person.answer(screen, rating="yes" if liked else "no").json()["screen"]
    return screens


def test_people_reverse_the_judge_once_the_sample_is_wholly_rated(bench):
    """The judge prefers waffle, which people do not. The first 20 answers are the same."""
    workspace = judged(
        bench,
        settings=GATE,
        before=lambda n: "good" if n < 20 else "waffle",
        after=lambda n: "good" if n < 50 else "no",
    )
    result = workspace.compare("before", "after")
    assert "helpful_calibrated" not in by_metric(result)
    assert "it takes a random sample" in result.after.gates[1]["detail"]
    runs = result.before.run_id, result.after.run_id

    screens = rate_all(workspace, *runs, sample=30, most=5)
    partly = workspace.compare(*runs, fail_on_regression=True)
    assert (partly.passed, by_metric(partly)["helpful_calibrated"]["verdict"]) == (
        False,
        "not_measured",
    )
    assert "outputs without a rating" in partly.after.gates[1]["detail"]

    screens += rate_all(workspace, *runs)
    ids = {screen["case_id"] for screen in screens}
    changed = sum(int(case_id[1:]) >= 20 for case_id in ids)
    assert (len(ids), len(screens)) == (30, 30 + changed)  # an unchanged output is rated once
    assert not any(
        word in json.dumps(screens) for word in ("before", "after", "the gold", "helpful", "cost")
    )

    result = workspace.compare(*runs)
    found = by_metric(result)
    assert (found["helpful"]["verdict"], found["helpful_calibrated"]["verdict"]) == (
        "worse",
        "better",
    )
    assert found["helpful_calibrated"]["ci_low"] < 30 / 60 < found["helpful_calibrated"]["ci_high"]
    assert (result.passed, result.before.passed) == (True, result.before.gates[1]["value"] >= 0.4)
    assert "Calibration of the change in helpful" in as_text(comparison_page(result))
    page = as_text(score_page(result.before))
    assert all(
        words in page
        for words in ("the judge alone", "people alone", "Where they differ", "waffle")
    )


def test_a_new_case_joins_the_sample_by_its_lot(bench):
    workspace = judged(bench, 30, GATE, s=lambda n: "good")
    workspace.score("s")
    rate_all(workspace, "s", sample=20)
    assert workspace.score("s").passed
    config = (bench.root / "goldcase.toml").read_text()
    judged(bench, 60, s=lambda n: "good")
    (row,) = bench.configure(config).score("s").calibration
    assert (row["calibrated"], row["lacking"]) == (None, row["sampled"] - 20)
    assert row["lacking"] > 10


def rating(number, value, **more):
    about = {"case_id": f"q{number}", "grader": "helpful", "labeller": "first"}
    return about | {"value": value, "prediction": "good"} | more


@pytest.mark.parametrize(
    ("settings", "last", "expected"),
    [
        ("", rating(11, 0), (0, 0, None)),
        ("random = true", rating(11, 0), (12, 0, 0.5)),
        ("random = true", rating(11, "no", prediction={"answer": "good"}), (12, 0, 0.5)),
        ("random = true", rating(11, 0, prediction="another answer"), (12, 1, None)),
        ("random = true", rating(11, None), (12, 1, None)),
        ("random = true", rating(11, 11), (11, 11, None)),
        ("random = true", rating(11, "N/A"), (11, 11, None)),
        ("random = true", rating(11, 0, grader="Helpful"), (11, 11, None)),
        ("random = true", rating(11, 0, labeller_kind="model"), (12, 1, None)),
        ("random = true", rating(11, 0, input_sha256="0" * 64), (12, 1, None)),
    ],
)
def test_only_a_random_sample_rated_by_people_as_it_is_corrects(bench, settings, last, expected):
    bench.write("raw/ratings.jsonl", jsonl(*(rating(n, n < 6) for n in range(11)), last))
    run = judged(bench, 20, GATE + RATINGS + settings, s=lambda n: "good").score("s")
    (row,) = run.calibration
    assert (row["sampled"], row["lacking"], row["calibrated"]) == expected
    assert run.passed == (expected[2] is not None)


def test_a_bad_rating_is_accounted_for_and_fails_the_gate(bench):
    bad = [rating(12, "great"), rating(99, 1), rating(13, 1, prediction=None)]
    bench.write("raw/ratings.jsonl", jsonl(*(rating(n, 1) for n in range(12)), *bad) + "{oops\n")
    workspace = judged(bench, 20, GATE + RATINGS + "random = true", s=lambda n: "good")
    failed = {row["metric"] for row in workspace.score("s").gates if not row["passed"]}
    assert failed == {"rejected_rows", "helpful_calibrated"}
    assert [
        reason for (reason,) in rows(workspace, "SELECT reason FROM rejected ORDER BY row")
    ] == [
        "invalid_value",
        "unknown_case",
        "invalid_value",
        "malformed_row",
    ]
    with pytest.raises(ConfigError, match="Gate on helpful_calibrated"):
        judged(bench, 1, GATE.replace("_calibrated", "")).compile()


@pytest.mark.parametrize(
    ("file", "old", "new", "lacking"),
    [
        ("goldcase.toml", "judge = true", "judge = true\nscale = [0, 1, 2]", 12),
        ("raw/cases.jsonl", "Capital 1?", "Largest city 1?", 1),
    ],
)
def test_an_imported_rating_is_of_one_question_and_one_input(bench, file, old, new, lacking):
    bench.write("raw/ratings.jsonl", jsonl(*(rating(n, 1) for n in range(12))))
    workspace = judged(bench, 20, GATE + RATINGS + "random = true", s=lambda n: "good")
    assert workspace.score("s").passed
    bench.write(file, (bench.root / file).read_text().replace(old, new))
    run = workspace.score("s")
    assert (run.passed, run.calibration[0]["lacking"]) == (False, lacking)


def test_a_sample_is_not_random_among_cases_that_came_after_it(bench):
    bench.write("raw/ratings.jsonl", jsonl(*(rating(n, 1) for n in range(12))))
    settings = GATE + RATINGS + "random = true"
    assert judged(bench, 20, settings, s=lambda n: "good").score("s").passed
    run = judged(bench, 40, settings, s=lambda n: "good").score("s")
    assert (run.passed, run.calibration[0]["calibrated"]) == (False, None)


def test_a_persons_latest_rating_is_the_one_that_counts(bench):
    times = [rating(0, 0, rated_at="2026-06-01"), rating(0, 1, rated_at="2026-01-01T09:00Z")]
    bench.write("raw/ratings.jsonl", jsonl(*times))
    workspace = judged(bench, 1, RATINGS, s=lambda n: "good")
    workspace.compile()
    assert rows(workspace, "SELECT value FROM ratings WHERE is_counted") == [(0,)]


def test_a_rater_sees_nothing_that_names_the_system():
    said = {"answer": {"score": 3}, "modelName": "m", "metadata": {}, "why": {"model": "m", "a": 1}}
    assert output_of(said, ["answer"]) == {"answer": {"score": 3}, "why": {"a": 1}}


def test_the_interval_respects_families():
    """Each family's five cases are copies, so they are worth one case."""
    draws = random.Random(0)
    single = [
        Judged(f"f{n}", draws.random(), draws.random() if n < 40 else None) for n in range(200)
    ]
    copies = calibrated(single * 5, 1)
    assert copies.half_width == pytest.approx(calibrated(single, 1).half_width, rel=0.01)


def test_a_judge_that_was_never_wrong_in_a_small_sample_is_not_taken_for_certain():
    cases = [Judged(f"f{n}", 1, 1 if n < 20 else None) for n in range(500)]
    assert calibrated(cases, 1).half_width >= 3 / 20  # the rule of three


def test_the_ratings_that_it_asks_for_give_about_that_width():
    draws = random.Random(1)
    truth = [draws.random() < 0.6 for _ in range(3_000)]
    judge = [value != (draws.random() < 0.15) for value in truth]

    def rated(size):
        return [Judged(f"f{n}", judge[n], truth[n] if n < size else None) for n in range(3_000)]

    size = 150 + more_ratings(rated(150), 1, 0.07)
    assert 2 * calibrated(rated(size), 1).half_width == pytest.approx(0.07, rel=0.1)
    assert more_ratings(rated(150), 1, 0.01) is None
