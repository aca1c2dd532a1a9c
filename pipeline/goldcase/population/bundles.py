"""Classify the bundle of each accepted row, and count the statuses by stratum."""

from pathlib import Path

import polars as pl

from goldcase.config.bundles import BundlesConfig
from goldcase.population.timed_source import TimedSource
from goldcase.population.window import Window
from goldcase.progress import Progress
from goldcase.read import templates
from goldcase.read.bundle_files import BundleFiles
from goldcase.read.timed import value_column
from goldcase_schemas.tables import frame_of

_STATUS = pl.col("bundle_status")
_OWN_DIMENSIONS = ("all", "week")
_BLANK_STRATUM = "(blank)"


class BundleChecker:
    """Opens each of a source's bundle files once, however many rows share it."""

    def __init__(self, root: Path, source: TimedSource, progress: Progress) -> None:
        self._files = BundleFiles(root)
        self._source = source
        self._progress = progress
        self._seen: dict[str, tuple[str, str | None]] = {}

    def with_status(self, accepted: pl.DataFrame) -> pl.DataFrame:
        config = self._source.bundles
        if config is None:
            return accepted.with_columns(bundle_status=pl.lit("not_expected"))
        settled = (
            pl.when(_expected(config)).then(_declared(config)).otherwise(pl.lit("not_expected"))
        )
        rows = accepted.with_columns(bundle_status=settled)
        if config.path is None:
            return rows.with_columns(_STATUS.fill_null("unclassified"))
        to_open = _STATUS.is_null() | (_STATUS == "readable")
        names = rows.select(
            pl.when(to_open).then(templates.filled(config.path, _column))
        ).to_series()
        found = {name: self._check(name, config) for name in names.drop_nulls().unique().sort()}
        on_disk = names.replace_strict(found, default="no_reference", return_dtype=pl.String)
        return rows.with_columns(bundle_status=pl.when(to_open).then(on_disk).otherwise(_STATUS))

    def table(self) -> pl.DataFrame:
        seen = sorted(self._seen.items())
        return frame_of("bundles", ((self._source.name, name, *found) for name, found in seen))

    def _check(self, name: str, config: BundlesConfig) -> str:
        if name not in self._seen:
            self._seen[name] = self._files.classify(name, config.requires)
            if len(self._seen) % 1_000 == 0:
                self._progress(f"checking the bundles of {self._source.name}: {len(self._seen):,}")
        return self._seen[name][0]


def count_statuses(accepted: pl.DataFrame, source: TimedSource, window: Window) -> pl.DataFrame:
    """Rows of `bundle_counts` for one part."""
    expected = accepted.filter(_STATUS != "not_expected")
    if expected.is_empty():
        return frame_of("bundle_counts")
    day = pl.col("created_at").dt.convert_time_zone(window.zone.key).dt.date()
    dimensions = {"all": pl.lit("all"), "week": day.dt.strftime("%G-W%V")}
    for name in source.strata:
        stratum = templates.trimmed(_column(name)).fill_null(_BLANK_STRATUM)
        dimensions[f"raw_{name}" if name in _OWN_DIMENSIONS else name] = stratum
    return pl.concat(
        expected.with_columns(source=pl.lit(source.name), dimension=pl.lit(name), stratum=stratum)
        .group_by("source", "dimension", "stratum", "bundle_status")
        .agg(bundles=pl.len().cast(pl.Int64))
        for name, stratum in dimensions.items()
    )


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
