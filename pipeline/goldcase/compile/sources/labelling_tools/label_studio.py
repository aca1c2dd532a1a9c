"""Read Label Studio's exports: JSON has a row for each task, CSV and JSON-MIN for each answer."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from goldcase.compile.sources.labelling_tools.annotations import (
    UNANSWERED,
    Annotation,
    ToolExport,
    is_blank,
    items_of,
    unpacked,
)
from goldcase.core.cells import is_yes
from goldcase.core.config.presets import Preset
from goldcase.read.reader import Record

_ANSWER_KEYS = {"choices", "text", "rating", "number", "taxonomy", "datetime"}


def read_export(records: Sequence[Record], preset: Preset) -> ToolExport:
    export, questions = ToolExport(), dict[str, None]()
    is_whole = any({"data", "annotations"} <= record.values.keys() for record in records)
    for record in records:
        try:
            if record.fault:
                raise ValueError(record.fault)
            found = (
                list(_of_task(record, preset, questions)) if is_whole else [_flat(record, preset)]
            )
        except ValueError as error:
            found = [Annotation(record.row, fault=str(error))]
        export.annotations += found
    if is_whole:
        export.questions = list(questions)
    else:
        _find_questions(export, records, preset)
    return export


def _of_task(record: Record, preset: Preset, questions: dict[str, None]) -> Iterator[Annotation]:
    """Yield a task's annotations and drafts, and add to `questions`. Predictions are not read."""
    task = {name: unpacked(record.values.get(name)) for name in ("id", "data", "meta")}
    annotations = items_of(record.values.get("annotations"), "annotations", dict)
    drafts = items_of(record.values.get("drafts"), "drafts")
    for annotation in annotations:
        regions = defaultdict(list)
        for result in items_of(annotation.get("result"), "result", dict):
            if "from_name" in result:  # a relation between two regions has none
                regions[str(result["from_name"])].append(result.get("value"))
        person = annotation.get("completed_by")
        if isinstance(person, dict):
            person = person.get("email") or person.get("id")
        own = {name: annotation.get(name) for name in ("created_at", "updated_at")}
        cells = {name: _answer(values) for name, values in regions.items()}
        if not (unsubmitted := _why_unsubmitted(annotation, preset)):
            questions |= dict.fromkeys(regions)
        yield Annotation(record.row, cells | task | own | {"annotator": person}, unsubmitted)
    for _ in drafts:
        yield Annotation(record.row, task, "the annotation is a draft")
    if not (annotations or drafts):
        yield Annotation(record.row, task, UNANSWERED)


def _flat(record: Record, preset: Preset) -> Annotation:
    cells = {name: _answer(unpacked(cell)) for name, cell in record.values.items()}
    for name, cell in cells.items():
        if isinstance(cell, str) and cell.lstrip().startswith('{"choices"'):
            raise ValueError(f"its {name} is broken JSON")
    said = (cells.get(name, "unknown") for name in ("annotation_id", "annotator"))
    unsubmitted = UNANSWERED if all(map(is_blank, said)) else _why_unsubmitted(cells, preset)
    return Annotation(record.row, cells, unsubmitted)


def _why_unsubmitted(annotation: dict[str, Any], preset: Preset) -> str | None:
    return next(
        (why for key, why in preset.unsubmitted.items() if is_yes(annotation.get(key))), None
    )


def _is_wrapped(cell: Any) -> bool:
    """Return whether a cell is like {"choices": [...]}, or is a list of such objects."""
    regions = cell if isinstance(cell, list) and cell else [cell]
    return all(
        isinstance(region, dict) and len(region) == 1 and region.keys() <= _ANSWER_KEYS
        for region in regions
    )


def _answer(cell: Any) -> Any:
    """Return the one value that was chosen or typed, or a list of several."""
    if not _is_wrapped(cell):
        return cell
    values = (
        value
        for region in (cell if isinstance(cell, list) else [cell])
        for value in region.values()
    )
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return items[0] if len(items) == 1 else items


def _find_questions(export: ToolExport, records: Sequence[Record], preset: Preset) -> None:
    """Tell the answers from the task's own data, which a flat export puts in the same row."""
    data: set[str] = set()
    for one in export.annotations:
        names = list(one.cells)
        if one.unsubmitted == UNANSWERED:
            data |= {name for name in names if not is_blank(one.cells[name])}
        # JSON-MIN has the data, the id, the answers and the annotator in this order.
        if names[-5:-3] == ["annotator", "annotation_id"] and "id" in names:
            data |= set(names[: names.index("id")])
    sure = {
        name
        for record in records
        for name, cell in record.values.items()
        if isinstance(value := unpacked(cell), dict) and value.keys() == {"choices"}
    }
    filled: dict[str, None] = {}
    first: dict[str, Annotation] = {}
    for one in export.submitted:
        filled |= {name: None for name, cell in one.cells.items() if not is_blank(cell)}
        other = first.setdefault(str(one.value(preset.judgement_columns["case_id"])), one)
        sure |= {
            name
            for name in (*one.cells, *other.cells)
            if one.cells.get(name) != other.cells.get(name)
        }
    names = [
        value
        for value in filled
        if value not in data and not re.search(preset.never_questions or "$^", value)
    ]
    export.questions = [name for name in names if name in sure]
    export.possible_questions = [name for name in names if name not in sure]
