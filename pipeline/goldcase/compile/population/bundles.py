"""Which accepted rows have a bundle, what became of it, and the statuses by stratum."""

from collections.abc import Sequence

import polars as pl

from goldcase.core.config.timed_source import BundlesConfig
from goldcase.read import column_paths
from goldcase.read.timed_parts import value_column
from goldcase_schemas.tables import frame_of

_STATUS = pl.col("bundle_status")
_OWN_DIMENSIONS = ("all", "week")
_BLANK_STRATUM = "(blank)"


def declared_status(config: BundlesConfig) -> pl.Expr:
    """As far as the export settles it; null where only the file can."""
    settled = pl.when(_expected(config)).then(_declared(config)).otherwise(pl.lit("not_expected"))
    if config.path is None:
        return settled.fill_null("unclassified")
    return pl.when(settled != "readable").then(settled)


def bundles_to_open(accepted: pl.LazyFrame, path: str) -> pl.DataFrame:
    """`row`, `task_id` and `file`."""
    named = accepted.filter(_STATUS.is_null()).select(
        "row", "task_id", file=column_paths.filled(path, _column)
    )
    return named.drop_nulls("file").collect()


def with_statuses(accepted: pl.DataFrame, opened: pl.DataFrame | None) -> pl.DataFrame:
    """`opened` has the `row` and `bundle_status` of those that `bundles_to_open` gave."""
    if "bundle_status" not in accepted.columns:
        of_spans = ["trace_status"] * ("trace_status" in accepted.columns)
        return accepted.with_columns(bundle_status=pl.coalesce(*of_spans, pl.lit("not_expected")))
    if opened is None:
        return accepted
    found = pl.col("row").replace_strict(
        opened["row"], opened["bundle_status"], default="no_reference", return_dtype=pl.String
    )
    return accepted.with_columns(_STATUS.fill_null(found))


def count_statuses(
    accepted: pl.DataFrame, source: str, strata: Sequence[str], zone: str
) -> pl.DataFrame:
    """Rows of `bundle_counts` for one part."""
    expected = accepted.filter(_STATUS != "not_expected")
    if expected.is_empty():
        return frame_of("bundle_counts")
    dimensions = {"all": pl.lit("all"), "week": week_of(zone)}
    for name in strata:
        dimensions[f"raw_{name}" if name in _OWN_DIMENSIONS else name] = stratum_of(_column(name))
    return pl.concat(
        expected.with_columns(source=pl.lit(source), dimension=pl.lit(name), stratum=stratum)
        .group_by("source", "dimension", "stratum", "bundle_status")
        .agg(bundles=pl.len().cast(pl.Int64))
        for name, stratum in dimensions.items()
    )


def week_of(zone: str) -> pl.Expr:
    return pl.col("created_at").dt.convert_time_zone(zone).dt.date().dt.strftime("%G-W%V")


def stratum_of(cells: pl.Expr) -> pl.Expr:
    return column_paths.trimmed(cells).fill_null(_BLANK_STRATUM)


def _column(name: str) -> pl.Expr:
    return pl.col(name if name == "task_id" else value_column(name))


def _word(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKC").str.strip_chars().str.to_lowercase().fill_null("")


def _as_word(value: object) -> str:
    return str(pl.select(_word(pl.lit(str(value)))).item())


def _expected(config: BundlesConfig) -> pl.Expr:
    conditions = (
        _word(_column(name)).is_in([_as_word(value) for value in values])
        for name, values in config.where.items()
    )
    return pl.all_horizontal(pl.lit(True), *conditions)


def _declared(config: BundlesConfig) -> pl.Expr:
    """Null where the export says nothing."""
    if config.declared is None:
        return pl.lit(None, pl.String)
    mapping = {"": None} | {_as_word(value): to for value, to in config.declared.map.items()}
    word = _word(_column(config.declared.column))
    return word.replace_strict(mapping, default="unclassified", return_dtype=pl.String)
