"""Read the files of a catalog, an overlay, judgements or approvals, through the cache."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TypeVar

from goldcase.compile.cases.batches import (
    Frames,
    LazyFrames,
    StoredBatch,
    Work,
    private_frames,
    store_batch,
)
from goldcase.compile.cases.mapping import Mapper
from goldcase.compile.cases.rows import CaseFile, CaseRow
from goldcase.compile.context import Context
from goldcase.compile.sources.base import check_column, check_pages
from goldcase.compile.sources.case_batches import BatchReader, BatchSummary, Guesses
from goldcase.core.config.case_source import CaseSourceConfig
from goldcase.core.errors import InputError
from goldcase.core.names import LIKELY_TYPO, listing, nearest, quote, storable
from goldcase.core.pools.pool import Pool
from goldcase.lanes.registry import FIELDS
from goldcase.read.column_paths import locate
from goldcase.read.files import RawFile, check_readable, reading
from goldcase.read.formats import open_reader
from goldcase.read.json.pagination import Page
from goldcase.read.json.reader import pages_of
from goldcase.read.reader import Reader, Record
from goldcase.read.times.parse import settle_order
from goldcase.store.cache import key_of
from goldcase_schemas.fields import FROZEN, is_field

Result = TypeVar("Result")


@dataclass(frozen=True)
class FileFacts:
    """What reading a whole file showed."""

    sha256: str
    headers: list[list[str]]
    fields: set[str]  # those that it has a column for
    gold_keys: dict[str, int]
    warnings: list[str]
    pages: list[Page]
    guesses: Guesses


@dataclass(frozen=True)
class _CachedFile:
    facts: FileFacts
    batches: list[StoredBatch]


@dataclass(frozen=True)
class CaseFiles:
    """The files of one source, which are read when their rows or frames are asked for."""

    config: CaseSourceConfig
    files: Sequence[RawFile]

    def read(self, context: Context) -> list[CaseFile]:
        read = [_read_file(file, self.config, list, Pool(), context) for file in self.files]
        _check_files(self.files, [facts for facts, _ in read], self.config, context)
        return [
            CaseFile(file, facts.sha256, list(chain(*batches)))
            for file, (facts, batches) in zip(self.files, read, strict=True)
        ]

    def frames(self, work: Work, context: Context) -> tuple[list[CaseFile], list[LazyFrames]]:
        cached = {file.name: self._cached(file, work, context) for file in self.files}
        _check_files(self.files, [entry.facts for entry in cached.values()], self.config, context)
        files, batches = [], list[LazyFrames]()
        for file in self.files:
            entry = cached[file.name]
            private = self._private_frames(file, entry, work, context)
            files.append(CaseFile(file, entry.facts.sha256, []))
            batches += (
                batch.scan(context.cache.folder, private.get(number))
                for number, batch in enumerate(entry.batches)
            )
        return files, batches

    def _cached(self, file: RawFile, work: Work, context: Context) -> _CachedFile:
        cache, masked = context.cache, context.scanner.masked
        settings = self.config.model_dump(exclude={"path", "optional"})
        key = key_of(
            file.name,
            file.source,
            settings,
            context.timezone,
            context.scanner.settings,
            work.settings,
        )
        status, entry = check_readable(file), cache.get(key, _CachedFile)
        if entry and cache.holds(file.path, entry.facts.sha256):
            context.cached.add((file.source, file.name))
            return entry
        store = partial(store_batch, work, cache.folder)
        facts, batches = _read_file(file, self.config, store, context.pools.python, context)
        facts = replace(
            facts,
            fields=facts.fields.intersection(self.config.columns),
            headers=masked(facts.headers),
            gold_keys={masked(storable(name)): row for name, row in facts.gold_keys.items()},
            warnings=masked(facts.warnings),
        )
        entry = _CachedFile(facts, batches)
        cache.put(key, entry, ChainMap(*(batch.files for batch in batches)))
        cache.note_hash(file.path, status, facts.sha256)
        return entry

    def _private_frames(
        self, file: RawFile, entry: _CachedFile, work: Work, context: Context
    ) -> dict[int, Frames]:
        """Read again the rows that the cache may not hold, and return their frames by batch."""
        wanted = {
            number: batch.private for number, batch in enumerate(entry.batches) if batch.private
        }
        if not wanted:
            return {}
        mapper = BatchReader(
            file, self.config, self.config.zone(context.timezone), list, entry.facts.guesses
        )
        with reading(file) as sha256:
            batches = enumerate(open_reader(file, self.config.id_columns).batches())
            tasks = ((wanted[number], records) for number, records in batches if number in wanted)
            frames = list(context.pools.python.map(partial(_read_private, mapper, work), tasks))
        if sha256.result() != entry.facts.sha256:
            raise InputError(
                f"{file.name} changed while it was read", "Run this again once it is whole."
            )
        return dict(zip(wanted, frames, strict=True))


def _read_private(
    mapper: BatchReader[list[CaseRow]], work: Work, task: tuple[list[int], Iterable[Record]]
) -> Frames:
    indexes, records = task
    return private_frames(work, indexes, mapper(records)[1])


def _check_files(
    files: Sequence[RawFile], facts: Sequence[FileFacts], config: CaseSourceConfig, context: Context
) -> None:
    pages = [(file.name, own.sha256, own.pages) for file, own in zip(files, facts, strict=True)]
    check_pages(pages, context)
    context.warnings.extend(warning for own in facts for warning in own.warnings)
    for path in config.columns:
        pairs = zip(files, facts, strict=True)
        lacking = [(file, own.headers) for file, own in pairs if path not in own.fields]
        check_column(config.columns[path][0], f"columns.{path}", lacking, len(files), context)
    if config.kind == "catalog":
        context.warnings.extend(_misspelt_gold(files, facts, config))


def _misspelt_gold(
    files: Sequence[RawFile], facts: Sequence[FileFacts], config: CaseSourceConfig
) -> Iterator[str]:
    """Yield a warning for each likely typo in `expected`, which would switch a check off unseen."""
    paths = chain(FIELDS, *config.tool.columns.values(), *config.columns.values())
    known = {path.removeprefix("expected.") for path in paths if path.startswith("expected.")}
    seen = set(known)
    for file, of_file in zip(files, facts, strict=True):
        for row, key in sorted((row, key) for key, row in of_file.gold_keys.items()):
            if key not in seen and (match := nearest(key, sorted(known), LIKELY_TYPO)):
                yield (
                    f"{file.name}:{row}: no lane reads {quote(key)} in expected. "
                    f"Did you mean {quote(match)}?"
                )
            seen.add(key)


def _read_file(
    file: RawFile,
    config: CaseSourceConfig,
    work: Callable[[list[CaseRow]], Result],
    pool: Pool,
    context: Context,
) -> tuple[FileFacts, list[Result]]:
    """Return the facts of a file, and what `work` makes of each batch of its mapped rows."""
    context.progress(f"reading {file.name}")
    mapper = BatchReader(file, config, config.zone(context.timezone), work)
    with reading(file) as sha256:
        reader = open_reader(file, config.id_columns)
        while True:
            for header in reader.headers:
                _refuse_repeated_columns(file, header, mapper.mapper())
            summaries, results = [], []
            for summary, result in pool.map(mapper, reader.batches()):
                summaries.append(summary)
                results.append(result)
                context.progress(f"reading {file.name}: row {summary.first_row:,}")
            if (better := _corrected(mapper, summaries, reader)) == mapper.guesses:
                break
            mapper = replace(mapper, guesses=better)
    warnings = [numbered_cases(file)] if mapper.guesses.is_numbered else []
    if not summaries and config.kind == "catalog" and reader.records_path and not config.records:
        warnings.append(
            f"{file.name} has no cases, since its list {quote(reader.records_path)} is empty. "
            + file.setting("records", '"PATH"')
            + "  if they are elsewhere"
        )
    if left_out := sorted(reader.left_out.items()):
        results.append(work([CaseRow(file, row, rejection=why) for row, why in left_out]))
    fields = set[str]().union(*(summary.fields for summary in summaries))
    unmapped = dict.fromkeys(key for summary in summaries for key in summary.unmapped)
    reader.warn_of_rounded_ids([row for summary in summaries for row in summary.rounded_ids])
    warnings += [*reader.warnings, *_column_warnings(file, unmapped, fields, config)]
    found = set[str]().union(*(summary.found for summary in summaries))
    warnings += (
        f"{file.name}: {listing(config.columns[path])} finds nothing in any row, so no case gets "
        f"its {path} from it. Correct sources.{file.source}.columns.{path}"
        for path in sorted(fields.intersection(config.columns) - found)
    )
    gold_keys = dict(ChainMap(*(summary.gold_keys for summary in summaries)))
    fields = fields if summaries else set(config.columns)
    pages = pages_of(reader)
    return FileFacts(
        sha256.result(), reader.headers, fields, gold_keys, warnings, pages, mapper.guesses
    ), results


def _corrected(mapper: BatchReader[Result], batches: list[BatchSummary], reader: Reader) -> Guesses:
    """Return the guesses about a file that the summaries of all its batches bear out."""
    config, fields = mapper.config, set[str]().union(*(batch.fields for batch in batches))
    if batches and "case_id" not in fields and not any(batch.has_ids for batch in batches):
        if not (config.tool.numbers_cases and fields) or "case_id" in config.columns:
            raise _no_ids(reader, config.id_columns, batches[0])
        return replace(mapper.guesses, is_numbered=True)
    order = settle_order(mapper.file, (batch.evidence for batch in batches))
    # A heading that every case has is the page's title, which says nothing of any one of them.
    headings = set[str | None]().union(*(batch.headings for batch in batches))
    keeps_headings = len(headings) != 1 or None in headings
    return replace(mapper.guesses, order=order, keeps_headings=keeps_headings)


def numbered_cases(file: RawFile) -> str:
    return (
        f"{file.name} has no ids, so a case is known by its row and changes its id when "
        "rows are put above it. Give the cases ids before they are scored"
    )


def _column_warnings(
    file: RawFile, unmapped: Iterable[str], found: set[str], config: CaseSourceConfig
) -> Iterator[str]:
    for key in () if config.tool.convert else unmapped:  # a tool's own columns are no typos
        field = nearest(key, sorted({*FIELDS, *config.own_fields} - found - {"input"}), LIKELY_TYPO)
        if not (is_field(key) or key == FROZEN) and (field or config.expects_only_fields):
            fix = (
                f"Did you mean {quote(field)}?"
                if field
                else f"Rename it, or map it in sources.{file.source}.columns"
            )
            fate = "is not read" if config.holds_statements() else "went to `extra`"
            yield f"{file.name}: {quote(key)} is not a case field, so it {fate}. {fix}"


def _refuse_repeated_columns(file: RawFile, header: Sequence[str], mapper: Mapper) -> None:
    for options in mapper.plan(header).routes.values():
        for key, _ in options:
            locate(file, header, key.strip())


def _no_ids(reader: Reader, names: Sequence[str], first: BatchSummary) -> InputError:
    file, columns = reader.file, reader.column_names()
    if not columns and first.first_fault:
        return InputError(
            f"{file.name} has no readable record; at row {first.first_row}, {first.first_fault}",
            "Check that the file is whole and has the suffix of its format. "
            "JSON Lines has a whole object on each line.",
        )
    mapper = nearest(names[0], columns) or nearest("id", columns) or columns[0]
    return InputError(
        f"{file.name} has no column {listing(names)} for the case's id; it has {listing(columns)}",
        file.setting("columns.case_id", quote(mapper)) + "  or whichever holds it",
    )
