"""Take timed sources through the window, a part at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from goldcase.names import fold
from goldcase.parallel.pool import on_threads
from goldcase.population.bundles import BundleChecker, count_statuses
from goldcase.population.dispositions import judgement
from goldcase.population.duplicates import (
    JudgedPart,
    find_duplicates,
    refuse_overlap_without_ids,
    with_duplicates,
)
from goldcase.population.events import EventLog
from goldcase.population.leaks import Leaks, causes
from goldcase.population.ledger import Account, by_disposition
from goldcase.population.masking import Masker, with_masks_applied
from goldcase.population.timed_source import TimedSource
from goldcase.population.window import Window
from goldcase.privacy.scanner import Scanner
from goldcase.progress import Progress
from goldcase.read.timed import value_column
from goldcase_schemas.tables import dtypes, frame_of
from goldcase_schemas.vocabulary import LEAKS

_REASON = pl.col("reason")


@dataclass
class Population:
    """`parts` streams the large tables; the small results are complete once it ends."""

    root: Path
    window: Window
    scanner: Scanner
    progress: Progress
    watched_tasks: set[str] = field(default_factory=set)  # those that cases came from
    warnings: list[str] = field(default_factory=list)
    tasks_inside: set[str] = field(default_factory=set)  # the watched ones seen within a claim
    tasks_leaked: set[str] = field(default_factory=set)
    accounts: list[Account] = field(default_factory=list)
    leak_causes: list[dict[str, str]] = field(default_factory=list)
    _tables: list[dict[str, pl.DataFrame]] = field(default_factory=list)
    _counts: list[pl.DataFrame] = field(default_factory=list)

    def parts(self, sources: Sequence[TimedSource]) -> Iterator[tuple[str, pl.DataFrame]]:
        names = _published_names(sources)
        columns = dtypes("population") | dict.fromkeys(names.values(), pl.String())
        for source in sources:
            masker = Masker(self.scanner, source)
            log = source.events and EventLog(source.name, source.events, self.window, masker)
            for accepted, set_aside in self.sift(source):
                kept = {names[fold(name)]: value_column(name) for name in source.kept}
                population = accepted.select(
                    _published(column, accepted, kept) for column in columns
                )
                yield "population", population
                yield from by_disposition(set_aside)
                if log:
                    yield "events", log.rows(accepted, set_aside)
            if log:
                yield "events", frame_of("events")
                self._tables.append(log.tables())
                self.warnings += log.warnings()
        yield "population", pl.DataFrame(schema=columns)

    def tables(self) -> dict[str, pl.DataFrame]:
        key = ["source", "dimension", "stratum", "bundle_status"]
        counts = pl.concat([frame_of("bundle_counts"), *self._counts])
        names = {"bundles", "task_bundles"}.union(*self._tables)
        return {
            table: pl.concat([frame_of(table), *(at[table] for at in self._tables if table in at)])
            for table in sorted(names)
        } | {"bundle_counts": counts.group_by(key).sum().sort(key)}

    def sift(self, source: TimedSource) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """Each part's accepted rows and the others."""
        refuse_overlap_without_ids(source)
        accounts = [
            Account(
                source.name,
                source.kind,
                file.parsed.file.name,
                file.parsed.sha256,
                file.parsed.records,
                file.exported_on,
            )
            for file in source.files
        ]
        self.accounts += accounts
        files = [account.file for account in accounts]
        leaks = [Leaks() for _ in files]
        parts = list(_judged_parts(source, self.window))
        self.progress(f"looking for duplicates in {source.name}")
        duplicates = find_duplicates(parts)
        masker = Masker(self.scanner, source)
        checker = BundleChecker(self.root, source, masker, self.progress)

        def settle(index: int) -> pl.DataFrame:
            records = masker.with_masks(parts[index].records.collect())
            if index in duplicates:
                records = with_duplicates(records, duplicates[index], files)
            return records.with_columns(
                source=pl.lit(source.name), file=pl.lit(files[parts[index].file])
            )

        for index, records in enumerate(on_threads(settle, range(len(parts)))):
            self.progress(f"applying the window to {source.name}: part {index + 1} of {len(parts)}")
            accepted = masker.masked(checker.with_status(records.filter(_REASON.is_null())))
            records = with_masks_applied(records)
            set_aside = records.filter(_REASON.is_not_null()).rename({"task_id": "record_id"})
            account = accounts[parts[index].file]
            account.accepted += accepted.height
            account.reasons.update(dict(set_aside["reason"].value_counts().iter_rows()))
            leaks[parts[index].file].add(set_aside)
            self._counts.append(count_statuses(accepted, source, self.window))
            self._watch(records)
            yield accepted, set_aside
        self._tables.append(checker.tables())
        self.warnings += masker.warnings()
        for file, name, leaked in zip(source.files, files, leaks, strict=True):
            claim = self.window.claim(file.exported_on)
            self.leak_causes += (
                {"source": source.name, "file": name, "cause": cause, "detail": detail}
                for cause, detail in causes(file.parsed, leaked, claim, self.window)
            )

    def _watch(self, records: pl.DataFrame) -> None:
        if self.watched_tasks:
            timed = records.filter(pl.col("task_id").is_in(self.watched_tasks)).drop_nulls(
                "created_at"
            )
            for task_id, reason in timed.select("task_id", "reason").iter_rows():
                (self.tasks_leaked if reason in LEAKS else self.tasks_inside).add(task_id)


def _judged_parts(source: TimedSource, window: Window) -> Iterator[JudgedPart]:
    for place, file in enumerate(source.files):
        verdict = judgement(
            window, window.claim(file.exported_on) if source.claims_window else None
        )
        for part in file.parsed.parts:
            records = part.scan()
            if not file.parsed.has_ids:
                position = pl.format("{}:{}", pl.lit(file.parsed.file.name), "row")
                records = records.with_columns(task_id=position)
            yield JudgedPart(place, records.with_columns(**verdict), file.parsed.has_ids)


def _published_names(sources: Sequence[TimedSource]) -> dict[str, str]:
    """Each kept column's name in `population`, by its folded name: SQL ignores letter case."""
    kept: dict[str, str] = {}
    for name in (name for source in sources for name in source.kept):
        kept.setdefault(fold(name), name)
    taken = {*dtypes("population"), *kept}
    for key in kept.keys() & dtypes("population").keys():
        while fold(kept[key]) in taken:
            kept[key] = f"raw_{kept[key]}"
    return kept


def published_name(name: str, columns: Sequence[str]) -> str | None:
    """Which of the population's columns is this kept one."""
    pattern = ("(raw_)+" if fold(name) in dtypes("population") else "") + re.escape(fold(name))
    return max((at for at in columns if re.fullmatch(pattern, fold(at))), key=len, default=None)


def _published(column: str, accepted: pl.DataFrame, kept: dict[str, str]) -> pl.Series:
    """Every part has every source's columns, so that the parts read as one table."""
    name = kept.get(column, column)
    if column in kept or column in dtypes("population"):
        return accepted.get_column(name).alias(column)
    return pl.Series(column, dtype=pl.String).extend_constant(None, accepted.height)
