"""Read the files of any source of cases, or of what is said of them, into mapped rows."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from goldcase.compile.cases.catalogs import Result, Work
from goldcase.compile.cases.mapping import ROW, Mapper
from goldcase.compile.cases.rows import CaseFile, CaseRow
from goldcase.compile.context import Context
from goldcase.compile.sources.base import check_column, check_pages
from goldcase.compile.sources.case_batches import BatchReader, BatchSummary
from goldcase.core.config.case_source import CaseSourceConfig
from goldcase.core.errors import InputError
from goldcase.core.names import LIKELY_TYPO, listing, nearest, quote
from goldcase.read.column_paths import locate
from goldcase.read.files import RawFile, reading
from goldcase.read.formats import open_reader
from goldcase.read.json.pagination import Page
from goldcase.read.json.reader import pages_of
from goldcase.read.reader import Reader
from goldcase.read.times.parse import settle_order
from goldcase_schemas.fields import FIELDS, is_field


@dataclass(frozen=True)
class FileFacts:
    sha256: str
    headers: list[list[str]]
    fields: set[str]  # those that it has a column for
    gold_keys: dict[str, int]
    warnings: list[str]
    pages: list[Page]


def read_case_files(
    files: Sequence[RawFile], config: CaseSourceConfig, context: Context
) -> list[CaseFile]:
    read = [read_case_file(file, config, Work(list), context) for file in files]
    check_files(files, [facts for facts, _ in read], config, context)
    return [
        CaseFile(file, facts.sha256, list(chain(*batches)))
        for file, (facts, batches) in zip(files, read, strict=True)
    ]


def check_files(
    files: Sequence[RawFile], facts: Sequence[FileFacts], config: CaseSourceConfig, context: Context
) -> None:
    pages = [(file.name, own.sha256, own.pages) for file, own in zip(files, facts, strict=True)]
    check_pages(pages, context)
    context.warnings.extend(warning for own in facts for warning in own.warnings)
    for path in config.columns:
        pairs = zip(files, facts, strict=True)
        lacking = [(file, own.headers) for file, own in pairs if path not in own.fields]
        check_column(config.columns[path][0], f"columns.{path}", lacking, len(files), context)


def read_case_file(
    file: RawFile, config: CaseSourceConfig, work: Work[Result], context: Context
) -> tuple[FileFacts, list[Result]]:
    context.progress(f"reading {file.name}")
    guess, warnings = BatchReader(file, config, config.zone(context.timezone), work.of), []
    with reading(file) as sha256:
        reader = open_reader(file, config.id_columns)
        while True:
            for header in reader.headers:
                _refuse_repeated_columns(file, header, Mapper(file, guess.config))
            surveys, results = [], []
            for survey, result in work.pool.map(guess, reader.batches()):
                surveys.append(survey)
                results.append(result)
                context.progress(f"reading {file.name}: row {survey.first_row:,}")
            if (better := _corrected(guess, surveys, reader)) is guess:
                break
            warnings += [numbered_cases(file)] if better.config is not guess.config else []
            guess = better
    if left_out := sorted(reader.left_out.items()):
        results.append(work.of([CaseRow(file, row, rejection=why) for row, why in left_out]))
    fields = set[str]().union(*(survey.fields for survey in surveys))
    unmapped = dict.fromkeys(key for survey in surveys for key in survey.unmapped)
    reader.warn_of_rounded_ids([row for survey in surveys for row in survey.rounded_ids])
    warnings += [*reader.warnings, *_doubtful_columns(file, unmapped, fields, config)]
    found = set[str]().union(*(survey.found for survey in surveys))
    warnings += (
        f"{file.name}: {listing(config.columns[path])} finds nothing in any row, so no case gets "
        f"its {path} from it. Correct sources.{file.source}.columns.{path}"
        for path in sorted(fields.intersection(config.columns) - found)
    )
    gold_keys = dict(ChainMap(*(survey.gold_keys for survey in surveys)))
    fields = fields if surveys else set(config.columns)
    pages = pages_of(reader)
    return FileFacts(sha256.result(), reader.headers, fields, gold_keys, warnings, pages), results


def _corrected(
    guess: BatchReader[Result], surveys: list[BatchSummary], reader: Reader
) -> BatchReader[Result]:
    """The very same one if it was right."""
    config, fields = guess.config, set[str]().union(*(survey.fields for survey in surveys))
    if surveys and "case_id" not in fields and not any(survey.has_ids for survey in surveys):
        if not (config.tool.numbers_cases and fields) or "case_id" in config.columns:
            raise _no_ids(reader, config.id_columns, surveys[0])
        columns = config.columns | {"case_id": [ROW]}
        return replace(guess, config=config.model_copy(update={"columns": columns}))
    order = settle_order(guess.file, (survey.evidence for survey in surveys))
    # The page's title says nothing of any one case.
    headings = set[str | None]().union(*(survey.headings for survey in surveys))
    keeps_headings = len(headings) != 1 or None in headings
    if (order, keeps_headings) == (guess.order, guess.keeps_headings):
        return guess
    return replace(guess, order=order, keeps_headings=keeps_headings)


def numbered_cases(file: RawFile) -> str:
    return (
        f"{file.name} has no ids, so a case is known by its row and changes its id when "
        "rows are put above it. Give the cases ids before they are scored"
    )


def _doubtful_columns(
    file: RawFile, unmapped: Iterable[str], found: set[str], config: CaseSourceConfig
) -> Iterator[str]:
    for key in unmapped:
        field = nearest(key, sorted({*FIELDS, *config.own_fields} - found), LIKELY_TYPO)
        if not is_field(key) and (field or config.expects_only_fields):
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
    guess = nearest(names[0], columns) or nearest("id", columns) or columns[0]
    return InputError(
        f"{file.name} has no column {listing(names)} for the case's id; it has {listing(columns)}",
        file.setting("columns.case_id", quote(guess)) + "  or whichever holds it",
    )
