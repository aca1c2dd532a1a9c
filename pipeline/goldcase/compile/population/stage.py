"""Take timed sources through the window, a part at a time."""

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
from goldcase.compile.population.window_filter import Batch, FilteredPart, Tally, WindowFilter
from goldcase.core.pools.pool import on_threads
from goldcase.read.times.extents import joined
from goldcase.store.bundle_cache import BundleCache
from goldcase.store.staged_build import StagedBuild, WrittenPart
from goldcase_schemas.tables import dtypes, frame_of


@dataclass
class Population:
    """The large tables go straight to the draft, and the small results gather here."""

    root: Path
    window: Window
    context: Context
    warnings: list[str] = field(default_factory=list)
    accounts: list[Account] = field(default_factory=list)
    leak_causes: list[dict[str, str]] = field(default_factory=list)
    bundles: list[tuple[str, Sequence[str]]] = field(default_factory=list)  # source, requires
    _tables: list[dict[str, pl.DataFrame]] = field(default_factory=list)

    def write(self, sources: Sequence[TimedSource], draft: StagedBuild) -> list[WrittenPart]:
        """Returns the parts that it added."""
        before = len(draft.parts)
        names = published_names(name for source in sources for name in source.uses.kept)
        columns = dtypes("population") | dict.fromkeys(names.values(), pl.String())
        draft.write_parts([("population", pl.DataFrame(schema=columns))])
        for source in sources:
            sifter, batches = self._batches(source)
            batches = self._with_bundles(source, sifter, batches)
            sifted = []
            for part in self._sifted(sifter, names, batches, draft):
                sifted.append(part)
                self.context.progress(
                    f"applying the window to {source.name}: part {len(sifted)} of {len(batches)}"
                )
            self._account(source, batches, [part.tally for part in sifted])
            counts = (row for part in sifted for row in part.bundle_counts)
            self._tables.append({"bundle_counts": frame_of("bundle_counts", counts)})
            if rules := source.uses.events:
                kinds = (kind for part in sifted for kind in part.kinds)
                log = EventLog(source.name, rules, self.window, kinds)
                draft.write_parts([("events", frame_of("events"))])
                self._tables.append(log.tables(within_session=not source.uses.has_own_scope))
                self.warnings += log.warnings()
        return draft.parts[before:]

    def sift(self, source: TimedSource) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """Each part's accepted rows and the others, for a caller that makes cases of them."""
        sifter, batches = self._batches(source)
        tallies = []
        for records in on_threads(lambda batch: sifter.decided(batch).collect(), batches):
            accepted, set_aside, tally = sifter.split(records)
            tallies.append(tally)
            yield accepted, set_aside
        self._account(source, batches, tallies)

    def tables(self) -> dict[str, pl.DataFrame]:
        names = {"bundles", "task_bundles", "bundle_counts"}.union(*self._tables)
        tables = {
            table: pl.concat([frame_of(table), *(at[table] for at in self._tables if table in at)])
            for table in sorted(names)
        }
        key = ["source", "dimension", "stratum", "bundle_status"]
        return tables | {"bundle_counts": tables["bundle_counts"].group_by(key).sum().sort(key)}

    def _batches(self, source: TimedSource) -> tuple[WindowFilter, list[Batch]]:
        refuse_overlap_without_ids(source)
        masker = Masker(self.context.scanner, source.name, source.uses, [])
        sifter = WindowFilter(
            masker, [at.raw.name for at in source.files], source.folder, self.window
        )
        batches = [
            Batch(part, place, file.parsed.has_ids, claim)
            for place, file in enumerate(source.files)
            for claim in [self.window.claim(file.exported_on) if source.claims_window else None]
            for part in file.parsed.parts
        ]
        self.context.progress(f"looking for duplicates in {source.name}")
        found = find_duplicates(list(map(sifter.judged, batches)))
        batches = [replace(at, duplicates=found.get(n)) for n, at in enumerate(batches)]
        if source.uses.spans:
            self.context.progress(f"joining the spans of {source.name}")
            records = sum(batch.part.records for batch in batches)
            found = find_traces(list(map(sifter.decided, batches)), records, source.uses.strata)
            batches = [replace(at, traces=found.get(n)) for n, at in enumerate(batches)]
        return sifter, batches

    def _with_bundles(
        self, source: TimedSource, sifter: WindowFilter, batches: list[Batch]
    ) -> list[Batch]:
        """Each file is opened once, however many rows share it."""
        config = source.uses.bundles
        if not (config and config.path and batches):
            return batches
        accepted = (sifter.decided(batch).filter(pl.col("reason").is_null()) for batch in batches)
        by_batch = list(on_threads(partial(bundles_to_open, path=config.path), accepted))
        tasks = pl.concat(by_batch).select(pl.lit(source.name).alias("source"), "task_id", "file")
        names = tasks["file"].unique().sort().to_list()
        key = self.context.scanner.key or ""
        found = BundleCache(self.root, source.name, config.requires, key, self.context.cache)
        found.classify(names, self.context.pools.python, self.context.progress)
        self.bundles.append((source.name, config.requires))
        columns = [source.name] * len(names), names, found.statuses, found.hashes
        bundles = pl.DataFrame(columns, dtypes("bundles"), orient="col")
        self._tables.append({"bundles": bundles, "task_bundles": tasks})
        statuses = tasks.join(bundles, "file", maintain_order="left")["bundle_status"]
        ends = accumulate(map(len, by_batch))
        return [
            replace(batch, bundles=rows.select("row", statuses[end - len(rows) : end]))
            for batch, rows, end in zip(batches, by_batch, ends, strict=True)
        ]

    def _sifted(
        self, sifter: WindowFilter, names: dict[str, str], batches: list[Batch], draft: StagedBuild
    ) -> Iterator[FilteredPart]:
        """A part that a kept build has already is linked to, and not written again."""

        def kept(key: str) -> FilteredPart | None:
            sifted = self.context.cache.get(key, FilteredPart)
            return sifted if sifted and all(map(draft.kept.find, sifted.tables.values())) else None

        keys = [sifter.key(names, batch) for batch in batches]
        known = list(on_threads(kept, keys))
        new = (batch for batch, sifted in zip(batches, known, strict=True) if not sifted)
        written = self.context.pools.polars.map(partial(sifter.write, names, draft.scratch), new)
        for key, sifted in zip(keys, known, strict=True):
            folder = None
            if not sifted:
                sifted, folder = next(written)
                self.context.cache.put(key, sifted)
            for table, sha256 in sifted.tables.items():
                draft.add_part(table, sha256, folder and folder / table)
            yield sifted

    def _account(self, source: TimedSource, batches: list[Batch], tallies: list[Tally]) -> None:
        for place, file in enumerate(source.files):
            own = [at for batch, at in zip(batches, tallies, strict=True) if batch.file == place]
            name, parsed, day = file.raw.name, file.parsed, file.exported_on
            account = Account(source.name, source.kind, name, parsed.sha256, parsed.records, day)
            account.accepted = sum(tally.accepted for tally in own)
            account.reasons = _summed(tally.reasons for tally in own)
            self.accounts.append(account)
            leaks = joined(tally.leaks for tally in own)
            self.leak_causes += (
                {"source": source.name, "file": name, "cause": cause, "detail": detail}
                for cause, detail in causes(file, leaks, self.window.claim(day), self.window)
            )
        self.warnings += mask_warnings(source.name, _summed(tally.masks for tally in tallies))


def _summed(counts: Iterable[dict[str, int]]) -> Counter[str]:
    return sum(map(Counter, counts), Counter[str]())
