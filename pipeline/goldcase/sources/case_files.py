"""Read the files of a catalog or an overlay into mapped rows."""

from collections.abc import Sequence

from goldcase.cases.instants import with_instants
from goldcase.cases.mapping import Mapper
from goldcase.cases.rows import CaseFile
from goldcase.config.case_source import CaseSourceConfig
from goldcase.errors import InputError
from goldcase.names import listing, nearest, quote
from goldcase.read.files import RawFile, reading
from goldcase.read.formats import open_reader
from goldcase.read.paths import locate
from goldcase.read.reader import Reader
from goldcase.sources.base import Context, check_column
from goldcase_schemas.fields import FIELDS, is_field

_LIKELY_TYPO = 0.85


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
    id_columns = config.columns.get("case_id", ["case_id"])
    with reading(file) as sha256:
        reader = open_reader(file, id_columns)
        mapper = Mapper(file, config)
        for header in reader.headers:
            _refuse_repeated_columns(file, header, mapper)
        rows = [mapper.row(record) for record in reader.records()]
        found = {path for plan in mapper.plans.values() for path, at in plan.routes.items() if at}
        if rows and "case_id" not in found:
            raise _no_ids(reader, id_columns, rows[0].rejection)
    with_instants(rows, file, config.timezone or context.timezone)
    context.warnings.extend(reader.warnings)
    for key in dict.fromkeys(key for plan in mapper.plans.values() for key in plan.unmapped):
        if not is_field(key) and (
            field := nearest(key, sorted(FIELDS.keys() - found), _LIKELY_TYPO)
        ):
            context.warnings.append(
                f"{file.name}: {quote(key)} is not a case field, so it went to `extra`. "
                f"Did you mean {quote(field)}?"
            )
    return (
        CaseFile(file, sha256.result(), rows),
        reader.headers,
        found if rows else set(config.columns),
    )


def _refuse_repeated_columns(file: RawFile, header: Sequence[str], mapper: Mapper) -> None:
    for options in mapper.plan(header).routes.values():
        for key, _ in options:
            locate(file, header, key.strip())


def _no_ids(reader: Reader, names: Sequence[str], first: tuple[str, str] | None) -> InputError:
    file, columns = reader.file, reader.column_names()
    if not columns and first:
        cause = f"{file.name} has no readable record; in the first, {first[1]}"
        return InputError(cause, "Check that the file is whole and has the suffix of its format.")
    guess = nearest(names[0], columns) or nearest("id", columns) or columns[0]
    return InputError(
        f"{file.name} has no column {listing(names)} for the case's id; it has {listing(columns)}",
        file.setting("columns.case_id", quote(guess)) + "  or whichever holds it",
    )
