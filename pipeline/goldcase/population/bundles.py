"""Classify the bundle of each accepted row, and count the statuses by stratum."""

from pathlib import Path

import polars as pl

from goldcase.config.bundles import BundlesConfig
from goldcase.population.masking import Masker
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

    def __init__(self, root: Path, source: TimedSource, masker: Masker, progress: Progress) -> None:
        self._files = BundleFiles(root)
        self._source = source
        self._progress = progress
        self._masker = masker
        self._seen: dict[str, tuple[str, str, str | None]] = {}  # the name to show, status, hash
        self._tasks = [frame_of("task_bundles")]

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
        slots = templates.slots(config.path)
        hidden = rows.with_columns(
            self._masker.pseudonyms(rows.select(_column(slot)).to_series(), slot)
            for slot in dict.fromkeys(slots)
        )
        tasks = hidden.select(
            source=pl.lit(self._source.name),
            task_id=self._masker.pseudonyms(rows["task_id"], "task_id"),
            file=templates.filled(config.path, _column),
        ).filter(names.is_not_null())
        self._tasks.append(tasks)
        shown = dict(zip(names.drop_nulls(), tasks["file"], strict=True))
        found = {name: self._check(name, shown[name], config) for name in sorted(shown)}
        on_disk = names.replace_strict(found, default="no_reference", return_dtype=pl.String)
        return rows.with_columns(bundle_status=pl.when(to_open).then(on_disk).otherwise(_STATUS))

    def tables(self) -> dict[str, pl.DataFrame]:
        rows = ((self._source.name, *self._seen[name]) for name in sorted(self._seen))
        return {"bundles": frame_of("bundles", rows), "task_bundles": pl.concat(self._tasks)}

    def _check(self, name: str, shown: str, config: BundlesConfig) -> str:
        if name not in self._seen:
            self._seen[name] = shown, *self._files.classify(name, config.requires)
            if len(self._seen) % 1_000 == 0:
                self._progress(f"checking the bundles of {self._source.name}: {len(self._seen):,}")
        return self._seen[name][1]


def count_statuses(accepted: pl.DataFrame, source: TimedSource, window: Window) -> pl.DataFrame:
    """Rows of `bundle_counts` for one part."""
    expected = accepted.filter(_STATUS != "not_expected")
    if expected.is_empty():
        return frame_of("bundle_counts")
    dimensions = {"all": pl.lit("all"), "week": week_of(window.zone.key)}
    for name in source.strata:
        dimensions[f"raw_{name}" if name in _OWN_DIMENSIONS else name] = stratum_of(_column(name))
    return pl.concat(
        expected.with_columns(source=pl.lit(source.name), dimension=pl.lit(name), stratum=stratum)
        .group_by("source", "dimension", "stratum", "bundle_status")
        .agg(bundles=pl.len().cast(pl.Int64))
        for name, stratum in dimensions.items()
    )


def week_of(zone: str) -> pl.Expr:
    return pl.col("created_at").dt.convert_time_zone(zone).dt.date().dt.strftime("%G-W%V")


def stratum_of(cells: pl.Expr) -> pl.Expr:
    return templates.trimmed(cells).fill_null(_BLANK_STRATUM)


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
