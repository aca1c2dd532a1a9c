"""What a model said in another tool, and the prediction that it amounts to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from goldcase.core.errors import RunError
from goldcase.core.json_values import decode
from goldcase.core.names import listing, quote
from goldcase.core.results import Row
from goldcase.lanes.base import ReadyCase
from goldcase.read.files import RawFile
from goldcase.read.reader import Record
from goldcase.read.text import unfenced
from goldcase.scoring.calls import Reply
from goldcase.scoring.saved.reasoning import after_reasoning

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
    """Return the reply that a tool's output means: JSON, fenced or not, or a lane's bare answer."""
    if values.get("error"):
        return Reply(error="crash", detail=f"the tool reported {quote(values['error'], 200)}")
    said = values.get("output")
    if isinstance(said, str):
        said = _decoded(after_reasoning(said))
    return Reply(None if said == "" else case.lane.from_output(case, said))


def _decoded(text: str) -> Any:
    text = unfenced(text).strip()
    try:
        return decode(text) if text.startswith(("{", "[", '"')) else text
    except ValueError:
        return text
