"""Read the files of any source of cases, or of what is said of them, into mapped rows."""

import re
from collections.abc import Iterator, Sequence

from goldcase.cases.instants import with_instants
from goldcase.cases.mapping import ROW, Mapper
from goldcase.cases.rows import CaseFile, CaseRow
from goldcase.config.case_source import CaseSourceConfig
from goldcase.errors import InputError
from goldcase.names import LIKELY_TYPO, listing, nearest, quote
from goldcase.read.files import RawFile, reading
from goldcase.read.formats import open_reader
from goldcase.read.paths import locate
from goldcase.read.reader import HEADING, ROUNDED_ID, Reader
from goldcase.sources.base import Context, check_column
from goldcase_schemas.fields import FIELDS, is_field


def read_case_files(
    files: Sequence[RawFile], config: CaseSourceConfig, context: Context
) -> list[CaseFile]:
    read = [_read(file, config, context) for file in files]
    for path in config.columns:
        lacking = [(found.file, columns) for found, columns, fields in read if path not in fields]
        check_column(config.columns[path][0], f"columns.{path}", lacking, len(files), context)
    return [found for found, _, _ in read]


def _read(
    file: RawFile, config: CaseSourceConfig, context: Context
) -> tuple[CaseFile, list[list[str]], set[str]]:
    """The file's rows, its headers, and the fields that it has a column for."""
    context.progress(f"reading {file.name}")
    id_columns = config.id_columns
    with reading(file) as sha256:
        reader = open_reader(file, id_columns)
        mapper = Mapper(file, config)
        for header in reader.headers:
            _refuse_repeated_columns(file, header, mapper)
        rows = [mapper.row(record) for record in reader.records()]
        found = {path for plan in mapper.plans.values() for path, at in plan.routes.items() if at}
        if rows and "case_id" not in found and not any(row.case_id for row in rows):
            if not (config.tool.numbers_cases and found) or "case_id" in config.columns:
                raise _no_ids(reader, id_columns, rows[0])
            context.warnings.append(numbered_cases(file))
            columns = config.columns | {"case_id": [ROW]}
            return _read(file, config.model_copy(update={"columns": columns}), context)
    if len({row.context.get(HEADING) for row in rows if not row.rejection}) == 1:
        for row in rows:  # the page's title says nothing of any one case
            row.context.pop(HEADING, None)
    with_instants(rows, file, config.zone(context.timezone))
    ids = ((row.row, row.case_id.removeprefix(config.id_prefix)) for row in rows)
    reader.warn_of_rounded_ids([row for row, typed in ids if re.match(ROUNDED_ID, typed)])
    context.warnings.extend([*reader.warnings, *_doubtful_columns(file, mapper, found, config)])
    return (
        CaseFile(file, sha256.result(), rows),
        reader.headers,
        found if rows else set(config.columns),
    )


def numbered_cases(file: RawFile) -> str:
    return (
        f"{file.name} has no ids, so a case is known by its row and changes its id when "
        "rows are put above it. Give the cases ids before they are scored"
    )


def _doubtful_columns(
    file: RawFile, mapper: Mapper, found: set[str], config: CaseSourceConfig
) -> Iterator[str]:
    for key in dict.fromkeys(key for plan in mapper.plans.values() for key in plan.unmapped):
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


def _no_ids(reader: Reader, names: Sequence[str], first: CaseRow) -> InputError:
    file, columns = reader.file, reader.column_names()
    if not columns and first.rejection:
        return InputError(
            f"{file.name} has no readable record; at row {first.row}, {first.rejection[1]}",
            "Check that the file is whole and has the suffix of its format. "
            "JSON Lines has a whole object on each line.",
        )
    guess = nearest(names[0], columns) or nearest("id", columns) or columns[0]
    return InputError(
        f"{file.name} has no column {listing(names)} for the case's id; it has {listing(columns)}",
        file.setting("columns.case_id", quote(guess)) + "  or whichever holds it",
    )
