"""Tell what wrote a file of predictions, by its content, and read it."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from goldcase.core.case_inputs import input_columns
from goldcase.core.config.scoring import ScorerConfig
from goldcase.core.errors import RunError
from goldcase.core.results import Row
from goldcase.lanes.base import ReadyCase
from goldcase.lanes.declared import DeclaredLane
from goldcase.read.files import RawFile
from goldcase.read.formats import open_reader
from goldcase.read.json.reader import JsonReader, json_record
from goldcase.read.reader import Record
from goldcase.read.text import Text
from goldcase.read.tool_outputs import OPENS_A_LOG, id_map, is_lm_eval_sample, is_trec_run, is_zip
from goldcase.scoring.calls import Reply
from goldcase.scoring.saved import (
    answers_by_id,
    inspect_log,
    lm_eval_samples,
    outputs,
    promptfoo_output,
    trec_run,
)
from goldcase.scoring.saved.tables import prediction_rows

FIX = (
    "Save the predictions as UTF-8 JSON Lines, each line an object with a case_id; or as a TREC "
    "run, promptfoo's JSON output or an Inspect log. For other names, set  columns"
)
_BINARY_TABLES, _TEXT_TABLES = (
    (".xlsx", ".xlsm", ".parquet", ".pq"),
    (".csv", ".tsv", ".yaml", ".yml"),
)
_MAY_BE_A_LOG = re.compile(r'\s*\{.*?"(eval|results)"\s*:\s*\{', re.DOTALL)


@dataclass(frozen=True)
class Saved:
    """A record's values have a `case_id`, and may have a `lane` and an `input_sha256`."""

    records: list[Record]
    reply: Callable[[Row, ReadyCase], Reply]
    deterministic: bool = True
    has_inputs: bool = False  # its `input` keys are to be checked against the cases


def read_saved(file: RawFile, config: ScorerConfig, case_ids: set[str]) -> Saved:
    """Read a file of predictions. Another tool's outputs are noisy unless declared otherwise."""
    pick = config.pick
    deterministic = config.deterministic if "deterministic" in config.model_fields_set else None
    found: Saved | list[outputs.Output]
    if file.suffix in _BINARY_TABLES:
        found = _from_table(file, config)
    else:
        found = inspect_log.from_zip(file) if is_zip(file) else _from_text(file, config, case_ids)
    if (config.columns or config.where) and not (
        isinstance(found, Saved) and found.reply in (_as_it_is, _as_an_output)
    ):
        raise RunError(
            f"columns and where have no effect, since {file.name} is another tool's output",
            "Remove them.",
        )
    if not isinstance(found, Saved):
        records = outputs.picked(file, found, pick, bool(deterministic))
        return Saved(records, outputs.reply, bool(deterministic), has_inputs=True)
    if pick:
        cause = f"pick has no effect, since {file.name} is not from promptfoo, Inspect or lm-eval"
        raise RunError(cause, "Remove it.")
    return replace(found, deterministic=deterministic is not False)


def _as_it_is(values: Row, case: ReadyCase) -> Reply:
    return Reply(values)


def _as_an_output(values: Row, case: ReadyCase) -> Reply:
    """Return what the `output` means, unless the row has the lane's keys or graders read it."""
    is_own = isinstance(case.lane, DeclaredLane) or not values.keys().isdisjoint(case.lane.keys)
    return Reply(values) if is_own else outputs.reply(values, case)


def _from_table(file: RawFile, config: ScorerConfig) -> Saved:
    records = list(open_reader(file, ["case_id", *config.columns.values()]).records())
    return _of_rows(file, records, config)


def _of_rows(file: RawFile, records: list[Record], config: ScorerConfig) -> Saved:
    has_inputs = bool(input_columns(config.columns))
    reply = _as_an_output if "output" in config.columns else _as_it_is
    return Saved(prediction_rows(file, records, config), reply, has_inputs=has_inputs)


def _from_text(
    file: RawFile, config: ScorerConfig, case_ids: set[str]
) -> Saved | list[outputs.Output]:
    text = Text(file)
    head = text.head()
    found: Saved | list[outputs.Output] | None = None
    if is_trec_run(head) and not config.columns:
        found = Saved(trec_run.topics(text, case_ids), trec_run.reply)
    elif file.suffix in _TEXT_TABLES and not head.lstrip().startswith(("{", "[")):
        found = _from_table(file, config)
    elif OPENS_A_LOG.match(head) or (_MAY_BE_A_LOG.match(head) and not _is_json_lines(head)):
        found = _from_log(file, text.whole())
    elif not config.columns and (answers := id_map(file, case_ids)):
        found = Saved(answers_by_id.records(answers), answers_by_id.reply)
    if found is None:
        records = list(JsonReader(file, ["case_id", *config.columns.values()]).records())
        if any(promptfoo_output.is_result(record.values) for record in records[:2]):
            return promptfoo_output.outputs(records)
        if not config.columns and any(is_lm_eval_sample(record.values) for record in records[:2]):
            return list(lm_eval_samples.outputs(records))
        found = _of_rows(file, records, config)
    return found


def _is_json_lines(head: str) -> bool:
    first, _, rest = head.strip().partition("\n")
    return bool(rest) and json_record(1, first).fault is None


def _from_log(file: RawFile, text: str) -> list[outputs.Output] | None:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if not OPENS_A_LOG.match(text):
            return None
        place = f"{file.name}:{getattr(error, 'lineno', 1)}"
        fix = "Let the tool finish, and copy its file again."
        raise RunError(f"{place}: the JSON is cut off or broken", fix) from None
    if "case_id" in document:
        return None
    if isinstance(results := outputs.dig(document, "results", "results"), list):
        return promptfoo_output.outputs(outputs.numbered(results))
    return inspect_log.from_json(document) if "eval" in document else None
