"""Write a run's or a comparison's page to reports/. A paid result is never lost for its page."""

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import polars as pl

from goldcase.core.disk import replacing
from goldcase.core.results import Comparison, Rows, Score
from goldcase.report.figures import cut
from goldcase.report.html.case_list import input_of
from goldcase.report.html.comparison import comparison_html
from goldcase.report.html.parts import LONGEST_TEXT
from goldcase.report.html.run import Inputs, run_html
from goldcase.store.builds import Build

Result = TypeVar("Result", Score, Comparison)


def with_run_page(root: Path, build: Build, score: Score, scores: Rows) -> Score:
    inputs = _inputs(build, score.wrong, scores)
    return _written(root, f"run-{score.run_id}", score, run_html(score, inputs))


def with_comparison_page(root: Path, build: Build, result: Comparison, scores: Rows) -> Comparison:
    inputs = _inputs(build, result.changed, scores)
    asked = (
        None
        if case["split"] == "holdout"
        else cut(inputs[case["lane"], case["case_id"]], LONGEST_TEXT)
        for case in result.changed
    )
    result = replace(
        result,
        changed=[case | {"input": text} for case, text in zip(result.changed, asked, strict=True)],
    )
    name = f"compare-{result.before.run_id}-to-{result.after.run_id}"
    return _written(root, name, result, comparison_html(result))


def _inputs(build: Build, listed: Rows, scores: Rows) -> Inputs:
    """Return the listed cases' inputs. They are found by hash, since a case may have changed."""
    keys = {(row["lane"], row["case_id"]) for row in listed}
    hashes = {
        key: row["input_sha256"] for row in scores if (key := (row["lane"], row["case_id"])) in keys
    }
    is_listed = pl.col("input_sha256").is_in(list(hashes.values()))
    cases = build.read(
        "cases", ["input_sha256", "input", "input_text", "input_clues"], where=is_listed
    )
    asked = {case["input_sha256"]: input_of(case) for case in cases.iter_rows(named=True)}
    return {key: asked.get(digest, "") for key, digest in hashes.items()}


def _written(root: Path, name: str, result: Result, html: str) -> Result:
    page = f"reports/{name}.html"
    try:
        (root / "reports").mkdir(exist_ok=True)
        with replacing(root / page) as staged:
            staged.write_text(html, encoding="utf-8")
    except OSError as error:
        warning = f"{page} was not written: {error.strerror}"
        return replace(result, warnings=[*result.warnings, warning])
    return replace(result, page=page)
