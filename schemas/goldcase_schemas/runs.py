"""The tables of a stored run. `goldcase sql` sees each, over all runs."""

import polars as pl


def _columns(dtype: pl.DataType | type[pl.DataType], names: str) -> pl.Schema:
    return pl.Schema(dict.fromkeys(names.split(), dtype))


# One label or class: right if both sides have it. `share` is of the case's repeats.
_TALLY = pl.Struct(_columns(pl.String, "field gold answer") | _columns(pl.Float64, "share"))

RUN_TABLES = {
    "runs": pl.Schema(
        _columns(pl.String, "run_id scorer runner build_id source_sha256 revision")
        | _columns(pl.Boolean, "dirty deterministic passed")
        | _columns(pl.String, "params split")
        | _columns(pl.List(pl.String), "lanes")
        | _columns(pl.Int64, "repeats cases expired holdout_cases holdout_use")
        | _columns(pl.Int64, "errors nondeterministic forbidden_fields noise_lines")
        | _columns(pl.Datetime("us", "UTC"), "started_at finished_at")
        | _columns(pl.String, "goldcase_version")
        | _columns(pl.Int64, "format_version")
        | _columns(pl.String, "corpus_sha256 judge profile")
        | _columns(pl.Int64, "k")
        | _columns(pl.String, "omissions graders regraded_from lane_options left_out")
    ),
    "scores": pl.Schema(
        _columns(pl.String, "run_id scorer lane case_id verdict gold answer explanation metrics")
        | _columns(pl.String, "error detail differs_in")
        | _columns(pl.List(pl.String), "forbidden_fields")
        | _columns(pl.String, "prediction")
        | _columns(pl.List(pl.String), "other_predictions")
        | _columns(pl.Float64, "elapsed_ms")
        | _columns(pl.String, "lane_like source provenance status split family_id")
        | _columns(pl.String, "input_sha256 case_sha256")
        | _columns(pl.List(_TALLY), "tallies")
        | _columns(pl.Int64, "calls failed_calls")
        | _columns(pl.String, "sampling")
    ),
    "grades": pl.Schema(
        _columns(pl.String, "run_id scorer grader lane case_id prediction_sha256")
        | _columns(pl.Float64, "value")
        | _columns(pl.String, "reason error reply")
        | _columns(pl.Boolean, "reused")
        | _columns(pl.String, "request_sha256")
    ),
    "run_metrics": pl.Schema(
        _columns(pl.String, "run_id scorer lane provenance metric kind")
        | _columns(pl.Float64, "value numerator")
        | _columns(pl.Int64, "denominator unreported")
        | _columns(pl.Float64, "ci_low ci_high")
    ),
}
ONE_ROW_PER = {
    "runs": "finished run",
    "scores": "run, lane and case",
    "grades": "run, grader, lane, case and distinct prediction",
    "run_metrics": "run, lane, provenance and metric",
}
