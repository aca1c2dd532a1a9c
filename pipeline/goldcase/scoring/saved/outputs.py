"""What a model said in another tool, and the prediction that it amounts to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from goldcase.core.errors import RunError
from goldcase.core.names import listing, quote
from goldcase.core.results import Row
from goldcase.lanes.base import ReadyCase
from goldcase.lanes.declared import DeclaredLane
from goldcase.lanes.metrics import MEASUREMENTS
from goldcase.model_output.failures import failure_in
from goldcase.model_output.messages import is_model_output
from goldcase.model_output.reasoning import split_heading, split_reasoning
from goldcase.model_output.reply import read_reply
from goldcase.model_output.text import decoded
from goldcase.read.files import RawFile
from goldcase.read.reader import Record
from goldcase.scoring.calls import Reply
from goldcase.scoring.predictions import prediction_of
from goldcase.scoring.replies import fault_of

INVALIDATED = "(invalidated)"  # the key of a record that its own tool says not to count


class Output(NamedTuple):
    record: Record  # its values are the address, and an `output` or an `error`
    variant: tuple[str, ...] = ()  # such as its provider and its prompt
    repeat: str = ""  # such as "epoch 2"


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def numbered(values: Iterable[Any]) -> list[Record]:
    return [
        Record(row, value) if isinstance(value, dict) else Record(row, fault="it is not an object")
        for row, value in enumerate(values, 1)
    ]


def picked(
    file: RawFile, outputs: list[Output], pick: Sequence[str], deterministic: bool
) -> list[Record]:
    """Return the records of one variant, with all its repeats unless one of them is wanted."""
    if deterministic or any(output.repeat in pick for output in outputs):
        outputs = [Output(output.record, (*output.variant, output.repeat)) for output in outputs]
    variants = list(dict.fromkeys(output.variant for output in outputs if not output.record.fault))
    chosen = [variant for variant in variants if set(pick) <= set(variant)]
    if not variants and not outputs:
        raise RunError(f"{file.name} has no result", "Run it again, and keep its samples.")
    if variants and len(chosen) != 1:
        among = chosen or variants
        uses = Counter(name for variant in among for name in set(variant))
        names = [name for name in dict.fromkeys(sum(among, ())) if uses[name] < len(among)]
        has = f"{len(chosen)} sets of answers" if chosen else f"no answers of {listing(pick)}"
        choices = names or among[0] or list(dict.fromkeys(output.repeat for output in outputs))
        own = [name for name in among[0] if name in choices]
        enough = [name for name in own if uses[name] == 1][:1] or own or choices[:1]
        example = ", ".join(quote(name, 200) for name in enough)
        raise RunError(
            f"{file.name} has {has}",
            f"Choose one by {listing(choices)}, as in  pick = [{example}]",
        )
    return [output.record for output in outputs if output.record.fault or output.variant in chosen]


def reply(values: Row, case: ReadyCase) -> Reply:
    """Return the reply that a tool's `output` means: a vendor's reply, JSON or a bare answer."""
    if failure := failure_in(values):
        return Reply(error="crash", detail=f"the tool reported {failure}")
    try:
        prediction = _prediction(values.get("output"), case)
    except ValueError as error:
        return Reply(None, *fault_of(error))
    amounts = {key: values[key] for key in MEASUREMENTS if key in values}
    return Reply(amounts | prediction if isinstance(prediction, dict) else prediction)


def _prediction(said: Any, case: ReadyCase) -> Any:
    if isinstance(said, str):
        headed = split_heading(said)
        tagged = split_reasoning(headed.answer)
        if headed.is_unanswered or tagged.is_unanswered:
            raise ValueError("it has reasoning, and no answer after it")
        said = tagged.answer
    value = decoded(said)
    has_a_key = isinstance(value, dict) and not value.keys().isdisjoint(case.lane.keys)
    if is_model_output(value) and not has_a_key:
        if isinstance(case.lane, DeclaredLane):
            return case.lane.from_reply(case, read_reply(value, case.input))
        return prediction_of(case, value)
    if isinstance(said, str):
        return case.lane.from_text(case, said)
    return case.lane.from_output(case, said)
