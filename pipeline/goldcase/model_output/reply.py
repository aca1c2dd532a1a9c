"""Find what the system itself said and called in a transcript that may repeat its input."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from goldcase.model_output.calls import Call, calls_in_text, tagged_calls
from goldcase.model_output.messages import Message, is_model_output, read_messages
from goldcase.model_output.text import decoded


class ReportedFailureError(ValueError):
    """A reply says that it failed, was cut off or was refused."""


@dataclass(frozen=True)
class ModelReply:
    """The system's own messages, each with its turn: how many times the user had spoken."""

    messages: Sequence[tuple[int, Message]]
    since_last_heard: int  # how many of them follow the last message of a user or a tool

    @property
    def text(self) -> str:
        """Return the final text, or raise ValueError if the reply ends in something else."""
        if not self.since_last_heard:
            raise ValueError("it ends with a user's message or a tool's result, and no answer")
        last = self.messages[-self.since_last_heard :]
        said = [one for _, one in last if one.text is not None or one.calls]
        if not said or said[-1].calls:
            raise ValueError(f"it ends with {'a tool call' if said else 'no text'}, and no answer")
        return said[-1].text or ""

    @property
    def reasoning(self) -> str:
        return "\n".join(message.reasoning for _, message in self.messages if message.reasoning)

    @property
    def calls(self) -> list[Call]:
        """Return the calls, with any that were written as text. Raise ValueError if unreadable."""
        if all(message.text is None and not message.calls for _, message in self.messages):
            raise ValueError("it has neither text nor a call")
        calls = [
            call._replace(turn=call.turn or turn)
            for turn, message in self.messages
            for call in _calls_of(message)
        ]
        if not calls and self.messages[-1][1].stops_to_call:
            raise ValueError("it stopped to call a tool, but has no call in a known form")
        return calls


def read_reply(said: Any, given: str | None = None) -> ModelReply:
    """Return the system's part of a reply or a transcript, given the case's `input` as JSON text.

    Raise ValueError if it is of no known form, reports a failure, or only repeats the input.
    """
    messages, history = read_messages(said), _history(given)
    if not messages:
        raise ValueError('it has no message; write {"calls": []} if nothing was called')
    if failure := next((message.failure for message in messages if message.failure), None):
        raise ReportedFailureError(failure)
    earlier = Counter(
        (turn, piece) for turn, message in _by_turn(history, 0) for piece in _pieces(message)
    )
    has_a_user = any(message.role == "user" for message in messages)
    own = []
    for turn, message in _by_turn(messages, _turns_left_out(messages, history)):
        # Without a user's message it repeats nothing, and may well make an earlier call again.
        if kept := (_without(message, turn, earlier) if has_a_user and earlier else message):
            own.append((turn, kept))
    if not own:
        raise ValueError("it has no message of the assistant's, beyond those of the case's input")
    heard = [message for message in messages if message.role != "system"]
    last = takewhile(lambda message: message.role == "assistant", reversed(heard))
    return ModelReply(own, min(len(own), sum(1 for _ in last)))


def given_parts(said: Any) -> list[Any]:
    """Return what a transcript records of users and tools, or nothing if it cannot be read."""
    with suppress(ValueError):
        return [part for message in read_messages(said) for part in message.given]
    return []


def _calls_of(message: Message) -> list[Call]:
    """Return a message's calls, and any others that a server left in its text."""
    if not message.calls:
        return calls_in_text(message.text or "")
    known = set(map(str, message.calls))
    return [
        *message.calls,
        *(one for one in tagged_calls(message.text or "") if str(one) not in known),
    ]


def _history(given: str | None) -> list[Message]:
    value = decoded(given)
    holders = value.values() if isinstance(value, dict) else [value]
    for holder in holders:
        with suppress(ValueError):
            if isinstance(holder, list) and is_model_output(holder):
                return read_messages(holder)
    return []


def _by_turn(messages: list[Message], turn: int) -> Iterator[tuple[int, Message]]:
    for message in messages:
        turn += message.role == "user"
        if message.role == "assistant":
            yield max(turn, 1), message


def _turns_left_out(messages: list[Message], history: list[Message]) -> int:
    """Return how many of the input's turns come before the transcript's first user message."""
    own, asked = ([one.text for one in side if one.role == "user"] for side in (messages, history))
    most = max(0, len(asked) - len(own))
    return next((start for start in range(most, -1, -1) if asked[start:][: len(own)] == own), most)


def _pieces(message: Message) -> list[str]:
    return [*([message.text] if message.text else []), *map(str, message.calls)]


def _without(message: Message, turn: int, earlier: Counter[tuple[int, str]]) -> Message | None:
    """Return the message without what the input has in that turn, or None if that is all of it."""

    def is_new(piece: str) -> bool:
        earlier[turn, piece] -= 1
        return earlier[turn, piece] < 0

    text = message.text if message.text and is_new(message.text) else None
    calls = [call for call in message.calls if is_new(str(call))]
    if not _pieces(message):
        return message
    return Message(message.role, text, message.reasoning, calls) if text or calls else None
