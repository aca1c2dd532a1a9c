"""Read grades that were given elsewhere, from a file with the columns case_id, scorer and value."""

from collections import defaultdict, deque
from pathlib import Path
from typing import Any

from goldcase.core.cells import as_text, cell_value
from goldcase.core.config.source import SourceConfig
from goldcase.core.errors import InputError, RunError
from goldcase.core.names import quote
from goldcase.lanes.base import ReadyCase
from goldcase.read.files import RawFile, reading
from goldcase.read.formats import open_reader
from goldcase.read.reader import Record
from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.base import Answered, Runner, taken
from goldcase_schemas.fields import Field

_FIX = "Each row needs case_id, scorer and value, and may have lane and reason."
_FLAG, _NUMBER = Field("value", "flag", "a grade"), Field("value", "number", "a grade")


class SavedGrades(Runner):
    def __init__(self, root: Path, name: str, scorer: str) -> None:
        super().__init__(root)
        self._name, self._scorer = name, scorer
        file = RawFile(root / Path(name).expanduser(), name, "", SourceConfig(kind="", path=["*"]))
        if not file.path.is_file():
            raise RunError(
                f"there is no file {quote(name, 200)}", "Give its path from goldcase.toml's folder."
            )
        try:
            with reading(file):
                records = list(open_reader(file, ("case_id",)).records())
        except InputError as error:
            raise RunError(error.args[0], _FIX) from None
        self._records: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            case_id, of_scorer = (_text(record, key) for key in ("case_id", "scorer"))
            if record.fault or not (case_id and of_scorer):
                raise RunError(
                    f"{name}:{record.row}: {record.fault or 'it has no case_id or no scorer'}", _FIX
                )
            if of_scorer == scorer:
                self._records[case_id].append(record)

    def answer(self, pending: deque[ReadyCase]) -> Answered:
        return ((case, self._reply(case)) for case in taken(pending))

    def _reply(self, case: ReadyCase) -> Reply:
        records = [
            record
            for record in self._records[case.case_id]
            if _text(record, "lane") in ("", case.lane.name)
        ]
        if not records:
            return Reply(
                error="absent",
                detail=f"{self._name} has no row for it and the scorer {quote(self._scorer)}",
            )
        first, value = records[0], _value(records[0])
        for other in (other for other in records[1:] if _value(other) != value):
            return Reply(
                error="invalid", detail=f"{self._name}:{first.row} and :{other.row} disagree"
            )
        return Reply({"value": value, "reason": _text(first, "reason") or None})


def _text(record: Record, key: str) -> str:
    return (as_text(record.values.get(key)) or "").strip()


def _value(record: Record) -> Any:
    return cell_value(_FLAG, cell_value(_NUMBER, record.values.get("value")))
