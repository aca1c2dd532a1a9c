"""Apply the window to each timed source, one part at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from pathlib import Path

import polars as pl

from goldcase.compile.context import Context
from goldcase.compile.population.bundles import bundles_to_open
from goldcase.compile.population.columns import published_names
from goldcase.compile.population.duplicates import find_duplicates, refuse_overlap_without_ids
from goldcase.compile.population.events import EventLog
from goldcase.compile.population.leaks import causes
from goldcase.compile.population.ledger import Account
from goldcase.compile.population.masking import Masker, mask_warnings
from goldcase.compile.population.timed_source import TimedSource
from goldcase.compile.population.traces import find_traces
from goldcase.compile.population.window import Window
from goldcase.compile.population.window_filter import (
    Batch,
    FilteredPart,
    Tally,
    WindowFilter,
    in_groups,
)
from goldcase.core.pools.pool import on_threads
from goldcase.read.times.extents import joined
from goldcase.store.bundle_cache import BundleCache
from goldcase.store.cache import key_of
from goldcase.store.staged_build import StagedBuild, WrittenPart
from goldcase_schemas.tables import dtypes, frame_of


@dataclass
class Population:
    """Writes the large tables straight to the staged build, and collects the small results."""

    root: Path
    window: Window
    context: Context
    warnings: list[str] = field(default_factory=list)
    accounts: list[Account] = field(default_factory=list)
    leak_causes: list[dict[str, str]] = field(default_factory=list)
    bundles: list[tuple[str, Sequence[str]]] = field(default_factory=list)  # source, requires
    _tables: list[dict[str, pl.DataFrame]] = field(default_factory=list)

    def write(self, sources: Sequence[TimedSource], staged: StagedBuild) -> list[WrittenPart]:
        """Write the sources' tables to the staged build, and return the parts that were added."""
        before = len(staged.parts)
        names = published_names(name for source in sources for name in source.uses.kept)
        columns = dtypes("population") | dict.fromkeys(names.values(), pl.String())
        staged.write_parts([("population", pl.DataFrame(schema=columns))])
        for source in sources:
            window_filter, batches = self._batches(source)
            batches = self._with_bundles(source, window_filter, batches)
            filtered, groups = [], in_groups(batches)
            for part in self._write_parts(window_filter, names, groups, staged):
                filtered.append(part)
                self.context.progress(
                    f"applying the window to {source.name}: part {len(filtered)} of {len(groups)}"
                )
            self._add_accounts(
                source, batches, [tally for part in filtered for tally in part.tallies]
            )
            counts = (row for part in filtered for row in part.bundle_counts)
            self._tables.append({"bundle_counts": frame_of("bundle_counts", counts)})
            if rules := source.uses.events:
                kinds = (kind for part in filtered for kind in part.kinds)
                log = EventLog(source.name, rules, self.window, kinds)
                staged.write_parts([("events", frame_of("events"))])
                self._tables.append(log.tables(within_session=not source.uses.has_own_scope))
                self.warnings += log.warnings()
        return staged.parts[before:]

    def sift(
        self, source: TimedSource, kept: Sequence[str]
    ) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """Yield each part's accepted and set-aside rows, for a caller that makes cases of them."""
        window_filter, batches = self._batches(source, kept)
        tallies = []
        parts = on_threads(lambda batch: window_filter.with_reasons(batch).collect(), batches)
        for records in parts:
            accepted, set_aside, tally = window_filter.split(records)
            tallies.append(tally)
            yield accepted, set_aside
        self._add_accounts(source, batches, tallies)

    def tables(self) -> dict[str, pl.DataFrame]:
        names = {"bundles", "task_bundles", "bundle_counts"}.union(*self._tables)
        tables = {
            table: pl.concat(
                [frame_of(table), *(group[table] for group in self._tables if table in group)]
            )
            for table in sorted(names)
        }
        key = ["source", "dimension", "stratum", "bundle_status"]
        return tables | {"bundle_counts": tables["bundle_counts"].group_by(key).sum().sort(key)}

    def _batches(
        self, source: TimedSource, kept: Sequence[str] = ()
    ) -> tuple[WindowFilter, list[Batch]]:
        refuse_overlap_without_ids(source)
        masker = Masker(self.context.scanner, source.name, source.uses, [])
        window_filter = WindowFilter(
            masker, [file.raw.name for file in source.files], source.folder, self.window, kept
        )
        batches = [
            Batch(part, file_index, file.parsed.has_ids, claim, file.parsed.size)
            for file_index, file in enumerate(source.files)
            for claim in [self.window.claim(file.exported_on) if source.claims_window else None]
            for part in file.parsed.parts
        ]
        self.context.progress(f"looking for duplicates in {source.name}")
        duplicates = find_duplicates(list(map(window_filter.before_duplicates, batches)))
        batches = [
            replace(batch, duplicates=duplicates.get(index)) for index, batch in enumerate(batches)
        ]
        if source.uses.spans:
            self.context.progress(f"joining the spans of {source.name}")
            records = sum(batch.part.records for batch in batches)
            traces = find_traces(
                list(map(window_filter.with_reasons, batches)), records, source.uses.strata
            )
            batches = [
                replace(batch, traces=traces.get(index)) for index, batch in enumerate(batches)
            ]
        return window_filter, batches

    def _with_bundles(
        self, source: TimedSource, window_filter: WindowFilter, batches: list[Batch]
    ) -> list[Batch]:
        """Return the batches with their bundles' statuses, opening each bundle's file once."""
        config = source.uses.bundles
        if not (config and config.path and batches):
            return batches
        accepted = (
            window_filter.with_reasons(batch).filter(pl.col("reason").is_null())
            for batch in batches
        )
        by_batch = list(on_threads(partial(bundles_to_open, path=config.path), accepted))
        tasks = pl.concat(by_batch).select(pl.lit(source.name).alias("source"), "task_id", "file")
        names = tasks["file"].unique().sort().to_list()
        key = self.context.scanner.key or ""
        cache = BundleCache(self.root, source.name, config.requires, key, self.context.cache)
        cache.classify(names, self.context.pools.python, self.context.progress)
        self.bundles.append((source.name, config.requires))
        columns = [source.name] * len(names), names, cache.statuses, cache.hashes
        bundles = pl.DataFrame(columns, dtypes("bundles"), orient="col")
        self._tables.append({"bundles": bundles, "task_bundles": tasks})
        statuses = tasks.join(bundles, "file", maintain_order="left")["bundle_status"]
        ends = accumulate(map(len, by_batch))
        return [
            replace(batch, bundles=rows.select("row", statuses[end - len(rows) : end]))
            for batch, rows, end in zip(batches, by_batch, ends, strict=True)
        ]

    def _write_parts(
        self,
        window_filter: WindowFilter,
        names: dict[str, str],
        groups: list[list[Batch]],
        staged: StagedBuild,
    ) -> Iterator[FilteredPart]:
        """Yield each group's result, linking to a kept build's files where it already has them."""

        def reusable(key: str) -> FilteredPart | None:
            part = self.context.cache.get(key, FilteredPart)
            return part if part and all(map(staged.kept.find, part.tables.values())) else None

        keys = [key_of([window_filter.key(names, batch) for batch in group]) for group in groups]
        cached = list(on_threads(reusable, keys))
        new = (group for group, part in zip(groups, cached, strict=True) if not part)
        written = self.context.pools.polars.map(
            partial(window_filter.write, names, staged.scratch), new
        )
        for key, part in zip(keys, cached, strict=True):
            folder = None
            if not part:
                part, folder = next(written)
                self.context.cache.put(key, part)
            for table, sha256 in part.tables.items():
                staged.add_part(table, sha256, folder and folder / table)
            yield part

    def _add_accounts(
        self, source: TimedSource, batches: list[Batch], tallies: list[Tally]
    ) -> None:
        by_file: list[list[Tally]] = [[] for _ in source.files]
        for batch, tally in zip(batches, tallies, strict=True):
            by_file[batch.file].append(tally)
        for file, of_file in zip(source.files, by_file, strict=True):
            name, parsed, day = file.raw.name, file.parsed, file.exported_on
            account = Account(source.name, source.kind, name, parsed.sha256, parsed.records, day)
            account.accepted = sum(tally.accepted for tally in of_file)
            account.reasons = _summed(tally.reasons for tally in of_file)
            self.accounts.append(account)
            leaks = joined(tally.leaks for tally in of_file)
            self.leak_causes += (
                {"source": source.name, "file": name, "cause": cause, "detail": detail}
                for cause, detail in causes(file, leaks, self.window.claim(day), self.window)
            )
        self.warnings += mask_warnings(source.name, _summed(tally.masks for tally in tallies))


def _summed(counts: Iterable[dict[str, int]]) -> Counter[str]:
    return sum(map(Counter, counts), Counter[str]())
