"""What a model said in another tool, and the prediction that it amounts to."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from goldcase.core.errors import RunError
from goldcase.core.json_values import decode
from goldcase.core.names import listing, quote
from goldcase.core.results import Row
from goldcase.read.files import RawFile
from goldcase.read.reader import Record
from goldcase.read.text import unfenced
from goldcase.scoring.calls import Reply
from goldcase.scoring.saved.reasoning import after_reasoning
from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.predictions import PREDICTIONS

INVALIDATED = "(invalidated)"  # the key of a record that its own tool says not to count
_TAKES_A_LIST = ("ranking", "writes", "labels", "direct")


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
    if deterministic or any(at.repeat in pick for at in outputs):
        outputs = [Output(at.record, (*at.variant, at.repeat)) for at in outputs]
    variants = list(dict.fromkeys(at.variant for at in outputs if not at.record.fault))
    chosen = [variant for variant in variants if set(pick) <= set(variant)]
    if not variants and not outputs:
        raise RunError(f"{file.name} has no result", "Run it again, and keep its samples.")
    if variants and len(chosen) != 1:
        among = chosen or variants
        uses = Counter(name for variant in among for name in set(variant))
        names = [name for name in dict.fromkeys(sum(among, ())) if uses[name] < len(among)]
        has = f"{len(chosen)} sets of answers" if chosen else f"no answers of {listing(pick)}"
        choices = names or among[0] or list(dict.fromkeys(at.repeat for at in outputs))
        own = [name for name in among[0] if name in choices]
        enough = [name for name in own if uses[name] == 1][:1] or own or choices[:1]
        example = ", ".join(quote(name, 200) for name in enough)
        raise RunError(
            f"{file.name} has {has}",
            f"Choose one by {listing(choices)}, as in  pick = [{example}]",
        )
    return [at.record for at in outputs if at.record.fault or at.variant in chosen]


def reply(values: Row, case: ReadyCase) -> Reply:
    """JSON, fenced or not; a bare list; or one bare action, class or ref. Prose is not searched."""
    if values.get("error"):
        return Reply(error="crash", detail=f"the tool reported {quote(values['error'], 200)}")
    said, key = values.get("output"), PREDICTIONS[case.lane_like].KEYS[0]
    if isinstance(said, str):
        said = _decoded(after_reasoning(said))
    if isinstance(said, list) and key in _TAKES_A_LIST:
        return Reply({key: said})
    if key == "labels" and isinstance(said, int | float):
        return Reply({"class": said})
    if isinstance(said, str):
        if key == "ranking" and said in case.refs:
            return Reply({key: [said]})
        if key in ("action", "labels") and re.fullmatch(r"[\w-]+|-?[0-9]+\.[0-9]+", said):
            return Reply({"action" if key == "action" else "class": said})
    return Reply(None if said == "" else said)


def _decoded(text: str) -> Any:
    text = unfenced(text).strip()
    try:
        return decode(text) if text.startswith(("{", "[", '"')) else text
    except ValueError:
        return text
