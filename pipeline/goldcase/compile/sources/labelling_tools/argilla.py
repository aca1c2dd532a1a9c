"""Read Argilla's exports, flat or nested, which have all of a record's responses in one row."""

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
from goldcase.core.config.presets import Preset
from goldcase.core.names import fold, quote
from goldcase.read.reader import Record

_RESPONSES = ".responses"
_FLATTEN = "Export with  records.to_list(flatten=True), which has each response's status"


def read_export(records: Sequence[Record], preset: Preset) -> ToolExport:
    export, lacks_status = ToolExport(), False
    by_record: list[tuple[Record, list[dict[str, Any]]]] = []
    for record in records:
        try:
            by_record.append((record, list(_responses(record, preset))))
        except ValueError as error:
            export.annotations.append(Annotation(record.row, fault=str(error)))
    questions = dict.fromkeys(one["question"] for _, responses in by_record for one in responses)
    for record, responses in by_record:
        # With the questions blank, so that a field of the same name is never taken for an answer.
        task = {name: unpacked(cell) for name, cell in record.values.items() if _is_task_data(name)}
        task |= questions
        answers: dict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
        for one in responses:
            answers[one["user_id"], one["status"]][one["question"]] = one["value"]
        for (user, status), given in answers.items():
            unsubmitted = preset.unsubmitted.get(status)
            if not status and task.get("status") == "pending":
                unsubmitted = f"the record is pending, so the response may be a draft. {_FLATTEN}"
            lacks_status |= not status
            cells = task | given | {"user_id": user}
            export.annotations.append(Annotation(record.row, cells, unsubmitted))
        if not answers:
            export.annotations.append(Annotation(record.row, task, UNANSWERED))
    export.annotations.sort(key=lambda one: one.row)
    export.questions = list(questions)
    if lacks_status:
        export.warnings.append(
            "it does not say which responses are drafts or discarded, so those of a pending "
            f"record are skipped and the others count. {_FLATTEN}"
        )
    return export


def _is_task_data(name: str) -> bool:
    return not {"responses", "suggestion", "suggestions"}.intersection(name.split("."))


def _responses(record: Record, preset: Preset) -> Iterator[dict[str, Any]]:
    """Yield each answer to each question. Raises ValueError with the cause."""
    if record.fault:
        raise ValueError(record.fault)
    is_flat = any(name.endswith(_RESPONSES) for name in record.values)
    for question, value, user, status in (_flat if is_flat else _nested)(record.values):
        word = "" if is_blank(status) else fold(str(status))
        if word not in ("", "submitted", *preset.unsubmitted):
            raise ValueError(f"{quote(word)} is not a status of a response")
        person = "" if user in (None, "None") else str(user)  # Argilla writes str(user_id)
        yield {"question": question, "value": value, "user_id": person, "status": word}


def _flat(cells: dict[str, Any]) -> Iterator[tuple[str, Any, Any, Any]]:
    for name in (name for name in cells if name.endswith(_RESPONSES)):
        values, users, statuses = (
            items_of(cells.get(key), key) for key in (name, f"{name}.users", f"{name}.status")
        )
        statuses = statuses or [None] * len(values)
        if not len(values) == len(users) == len(statuses):
            raise ValueError(f"its {name} does not have one user and one status for each value")
        for value, user, status in zip(values, users, statuses, strict=True):
            yield name.removesuffix(_RESPONSES), value, user, status


def _nested(cells: dict[str, Any]) -> Iterator[tuple[str, Any, Any, Any]]:
    by_question = unpacked(cells.get("responses")) or {}
    if not isinstance(by_question, dict):
        raise ValueError("its responses are not a JSON object with a list for each question")
    for question, responses in by_question.items():
        for one in items_of(responses, f"responses.{question}", dict):
            yield question, one.get("value"), one.get("user_id"), one.get("status")
