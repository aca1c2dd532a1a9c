"""Turn a labelling tool's export into the rows of a source of judgements."""

from collections.abc import Iterator, Mapping, Sequence

from goldcase.compile.cases.rows import CaseFile, CaseRow
from goldcase.compile.context import Context
from goldcase.compile.sources.case_batches import BatchReader, Guesses
from goldcase.compile.sources.labelling_tools import argilla, label_studio
from goldcase.compile.sources.labelling_tools.annotations import Annotation, ToolExport
from goldcase.compile.sources.labelling_tools.questions import question_columns
from goldcase.core.config.case_source import CaseSourceConfig
from goldcase.core.errors import InputError
from goldcase.core.names import fold, listing, quote
from goldcase.lanes.registry import ANY_FIELDS
from goldcase.read.files import RawFile, reading
from goldcase.read.formats import open_reader
from goldcase.read.reader import Reader, Record
from goldcase.read.times.parse import settle_order

_TOOLS = {"label-studio": label_studio.read_export, "argilla": argilla.read_export}

Columns = Mapping[str, Sequence[str]]


def export_in(reader: Reader) -> ToolExport:
    preset, records = reader.file.config.tool, list(reader.records())
    names = list(dict.fromkeys(name for record in records for name in record.values))
    signs = (spelling for name in names for spelling in (name, name.rpartition(".")[2]))
    if names and {"annotator", "annotations", "responses", "_server_id"}.isdisjoint(
        map(fold, signs)
    ):
        raise InputError(
            f"{reader.file.name} is not an export of {preset.title}; it has {listing(names)}",
            "Export it again as JSON, or read it without the preset.",
        )
    return _TOOLS[str(preset.labelling_tool)](records, preset)


def read_exports(
    files: Sequence[RawFile], config: CaseSourceConfig, context: Context
) -> list[CaseFile]:
    exports, hashes = [], []
    for file in files:
        context.progress(f"reading {file.name}")
        with reading(file) as sha256:
            reader = open_reader(file, ["id", "annotator", *config.id_columns])
            exports.append(export_in(reader))
        hashes.append(sha256.result())
        context.warnings.extend(reader.warnings)
        context.warnings.extend(f"{file.name}: {warning}" for warning in exports[-1].warnings)
    if not files:
        return []
    questions = question_columns(files[-1], exports, config.columns)
    columns = config.tool.judgement_columns | {
        question: [questions[question]] for question in questions
    }
    columns |= config.columns
    found = []
    for file, digest, export in zip(files, hashes, exports, strict=True):
        context.warnings.extend(_empty_columns(file, export, config.columns))
        context.warnings.extend(_unread_questions(file, export, columns))
        rows = _rows(file, export.annotations, columns, config, config.zone(context.timezone))
        found.append(CaseFile(file, digest, rows))
    return found


def _rows(
    file: RawFile,
    annotations: Sequence[Annotation],
    columns: Columns,
    config: CaseSourceConfig,
    zone: str,
) -> list[CaseRow]:
    if not annotations:
        return []
    records = [_record(one, columns) for one in annotations]
    by_name = config.model_copy(update={"columns": {}})
    survey, rows = BatchReader[list[CaseRow]](file, by_name, zone, list)(records)
    if (order := settle_order(file, [survey.evidence])) != "day_first":
        _, rows = BatchReader[list[CaseRow]](file, by_name, zone, list, Guesses(order))(records)
    for row, annotation in zip(rows, annotations, strict=True):
        if annotation.unsubmitted:
            row.rejection = ("not_submitted", annotation.unsubmitted)
    return rows


def _record(annotation: Annotation, columns: Columns) -> Record:
    """Return a record of nothing but the mapped fields, so the task's own gold is no answer."""
    values = {field: annotation.value(names) for field, names in columns.items()}
    for field, value in values.items():
        # One choice is one label, even if it has a comma in it.
        takes_a_list = field in ANY_FIELDS and ANY_FIELDS[field].shape == "texts"
        if takes_a_list and not isinstance(value, list | None):
            values[field] = [value]
    filled = {field: value for field, value in values.items() if value is not None}
    return Record(annotation.row, filled, annotation.fault)


def _empty_columns(file: RawFile, export: ToolExport, columns: Columns) -> Iterator[str]:
    submitted = export.submitted
    for field, names in columns.items() if submitted else ():
        if all(one.value(names) is None for one in submitted):
            known = dict.fromkeys(name for one in submitted for name in one.cells)
            yield (
                f"{file.name}: {listing(names)} finds nothing in any answer; they have "
                f"{listing(known)}. " + file.setting(f"columns.{field}", '"NAME"')
            )


def _unread_questions(file: RawFile, export: ToolExport, columns: Columns) -> Iterator[str]:
    read = {fold(name).partition(".")[0] for names in columns.values() for name in names}
    for name in export.questions:
        if fold(name).partition(".")[0] not in read:
            yield (
                f"{file.name}: the answers to {quote(name)} are not read. If they are gold: "
                + file.setting("columns.expected.KEY", quote(name))
            )
