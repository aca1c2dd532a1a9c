"""Find the messages in a span's input or output, however a framework's function wraps them."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from goldcase.authoring.draft.spans import decoded
from goldcase.model_output.calls import calls_in_text
from goldcase.model_output.messages import Message, is_model_output, read_messages

_ROLE_LINE = re.compile(r"^(system|user|assistant|tool): ", re.MULTILINE)
_REQUEST = ("tools", "input")  # which a reply may repeat


def messages_in(value: Any, skipped: tuple[str, ...] = ()) -> list[Message]:
    """Return the messages of the first part of a value that has any in a known form."""
    value = decoded(value)
    if isinstance(value, str) and _ROLE_LINE.match(value):  # as some frameworks record a prompt
        pieces = _ROLE_LINE.split(value)[1:]
        return list(map(Message, pieces[::2], map(str.strip, pieces[1::2])))
    if is_model_output(value):
        with suppress(ValueError):
            return read_messages(value)
    if isinstance(value, list):
        return [message for item in value for message in messages_in(item, skipped)]
    holders = (
        (inner for key, inner in value.items() if key not in skipped)
        if isinstance(value, dict)
        else ()
    )
    found = (messages_in(inner, skipped) for inner in holders if not isinstance(inner, str))
    return next(filter(None, found), [])


def said_in(output: Any) -> list[Message]:
    """Return what the assistant said after the user's last message, since state repeats history."""
    messages = messages_in(output, _REQUEST)
    last = max((place for place, one in enumerate(messages) if one.role == "user"), default=-1)
    return [_with_calls(one) for one in messages[last + 1 :] if one.role == "assistant"]


def _with_calls(message: Message) -> Message:
    with suppress(ValueError):
        return replace(message, calls=message.calls or calls_in_text(message.text or ""))
    return message
