"""Give each accepted row its bundle's status, and count the statuses by stratum."""

from collections.abc import Sequence

import polars as pl

from goldcase.core.config.timed_source import BundlesConfig
from goldcase.read import column_paths
from goldcase.read.timed_parts import value_column
from goldcase_schemas.tables import frame_of

_STATUS = pl.col("bundle_status")
_FIXED_DIMENSIONS = ("all", "week")
_BLANK_STRATUM = "(blank)"


def declared_status(config: BundlesConfig) -> pl.Expr:
    """Return each row's bundle status from the export, or null if its file must be opened."""
    settled = (
        pl.when(_expects_bundle(config))
        .then(_mapped_status(config))
        .otherwise(pl.lit("not_expected"))
    )
    if config.path is None:
        return settled.fill_null("unclassified")
    return pl.when(settled != "readable").then(settled)


def bundles_to_open(accepted: pl.LazyFrame, path: str) -> pl.DataFrame:
    """Return the `row`, `task_id` and bundle `file` of the rows that have no status yet."""
    named = accepted.filter(_STATUS.is_null()).select(
        "row", "task_id", file=column_paths.filled(path, _column)
    )
    return named.drop_nulls("file").collect()


def with_statuses(accepted: pl.DataFrame, opened: pl.DataFrame | None) -> pl.DataFrame:
    """Return the accepted rows with `bundle_status` filled in.

    `opened` has the `row` and `bundle_status` of the rows that `bundles_to_open` returned.
    """
    if "bundle_status" not in accepted.columns:
        trace_status = ["trace_status"] * ("trace_status" in accepted.columns)
        return accepted.with_columns(
            bundle_status=pl.coalesce(*trace_status, pl.lit("not_expected"))
        )
    if opened is None:
        return accepted
    opened_status = pl.col("row").replace_strict(
        opened["row"], opened["bundle_status"], default="no_reference", return_dtype=pl.String
    )
    return accepted.with_columns(_STATUS.fill_null(opened_status))


def count_statuses(
    accepted: pl.DataFrame, source: str, strata: Sequence[str], zone: str
) -> pl.DataFrame:
    """Return one part's rows of the table `bundle_counts`."""
    expected = accepted.filter(_STATUS != "not_expected")
    if expected.is_empty():
        return frame_of("bundle_counts")
    dimensions = {"all": pl.lit("all"), "week": week_of(zone)}
    for name in strata:
        dimension = f"raw_{name}" if name in _FIXED_DIMENSIONS else name
        dimensions[dimension] = stratum_of(_column(name))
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


def _folded(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKC").str.strip_chars().str.to_lowercase().fill_null("")


def _folded_value(value: object) -> str:
    return str(pl.select(_folded(pl.lit(str(value)))).item())


def _expects_bundle(config: BundlesConfig) -> pl.Expr:
    conditions = (
        _folded(_column(name)).is_in([_folded_value(value) for value in values])
        for name, values in config.where.items()
    )
    return pl.all_horizontal(pl.lit(True), *conditions)


def _mapped_status(config: BundlesConfig) -> pl.Expr:
    """Return the status that the `declared` column maps to, or null where it is blank."""
    if config.declared is None:
        return pl.lit(None, pl.String)
    mapping = {"": None} | {_folded_value(value): to for value, to in config.declared.map.items()}
    word = _folded(_column(config.declared.column))
    return word.replace_strict(mapping, default="unclassified", return_dtype=pl.String)
