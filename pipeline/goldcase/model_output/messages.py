"""Turn a reply or a transcript into messages, whichever vendor or framework wrote it.

It reads OpenAI's Chat, Responses and Batch, Anthropic, Gemini, Bedrock, Ollama, LangChain, Vercel's
AI SDK, pydantic-ai, Inspect, and the attributes of OpenTelemetry GenAI and OpenInference spans.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from goldcase.core.json_values import ABSENT, dig
from goldcase.core.names import counted, listing, quote
from goldcase.core.results import Row
from goldcase.model_output.calls import Call, call_of
from goldcase.model_output.failures import (
    failure_in,
    failure_in_reply,
    is_unfinished,
    stops_to_call,
)
from goldcase.model_output.parts import Part, is_typed_part, part_of
from goldcase.model_output.reasoning import split_reasoning
from goldcase.model_output.text import decoded, nested

_ROLES = {
    **dict.fromkeys(("user", "human", "request"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "agent", "response"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "ipython"), "tool"),
    "thinking": "thinking",
}
_CONTENT = ("parts", "contents", "content", "text", "audio.transcript")  # the first that is there
_REASONING = ("reasoning_content", "reasoning", "reasoningText", "thinking")
_LISTS_OF_CALLS = """tool_calls toolCalls toolInvocations function_call functionCall
additional_kwargs.tool_calls additional_kwargs.function_call""".split()
_MAY_HOLD_CALLS = re.compile(r"call|tool|function|action", re.IGNORECASE)
_BESIDE_CALLS = {"invalid_tool_calls", "tool_call_chunks", "toolResults", "tool_call_id", "tools"}
# Objects that only wrap a reply: lines of a batch, HTTP responses, and frameworks' results.
_WRAPPERS = "response body result output modelOutput message data kwargs completion content".split()
_SEARCHES = ("groundingMetadata.webSearchQueries", "grounding_metadata.web_search_queries")
_SPAN_PATHS = (
    ("llm.input_messages", "llm.output_messages"),
    ("gen_ai.input.messages", "gen_ai.output.messages"),
    ("gen_ai.prompt", "gen_ai.completion"),
)


@dataclass
class Message:
    """What one party said at once. Text that follows a call begins another message."""

    role: str  # user, assistant, system or tool
    text: str | None = None
    reasoning: str = ""
    calls: list[Call] = field(default_factory=list)
    given: list[Any] = field(default_factory=list)  # what it records of users and tools
    attachments: list[Any] = field(default_factory=list)  # a user's parts that are no text
    failure: str | None = None
    stops_to_call: bool = False


Reader = Callable[[Row], Iterator[Message]]


def is_model_output(value: Any) -> bool:
    """Return whether a value has the marks of a known reply or transcript, sound or not."""
    if isinstance(value, list):
        return any(isinstance(item, dict) and is_model_output(item) for item in value)
    return isinstance(value, dict) and _reader_of(value) is not None


def is_message(value: Row) -> bool:
    """Return whether an object is itself one message, and not something that holds some."""
    return _reader_of(value) in (_message, _serialised)


def read_messages(value: Any) -> list[Message]:
    """Return the messages of a reply or a transcript, or raise ValueError with the cause."""
    return list(_messages(value))


def _messages(value: Any) -> Iterator[Message]:
    if isinstance(value, list):
        is_pair = len(value) == 2 and isinstance(value[0], str) and value[0] in _ROLES
        if sum(isinstance(item, dict) and _is_numbered(item) for item in value) > 1:
            raise ValueError(f"the reply has {len(value)} choices, and should have one")
        for item in [{"role": value[0], "content": value[1]}] if is_pair else value:
            yield from _messages(item)
    elif not isinstance(value, dict):
        raise ValueError(f'{quote(value, 40)} is not a message, which is an object with a "role"')
    elif reader := _reader_of(value):
        yield from reader(value)
    elif failure := failure_in(value):
        yield Message("assistant", failure=failure)
    elif isinstance(value.get("role"), str):
        raise ValueError(f"a message has the unknown role {quote(value['role'])}")
    elif value.get("type"):
        yield from _item(value)
    else:
        raise ValueError(
            f"an object with {listing(value, most=5) or 'no key'} is no reply of OpenAI, "
            'Anthropic, Gemini, Bedrock, LangChain or Vercel, nor a message with a "role"'
        )


def _reader_of(value: Row) -> Reader | None:
    if "lc" in value or (isinstance(value.get("data"), dict) and _role_of(value)):
        return _serialised if _role_of(value) else None
    if _role_of(value) and any(_at(value, key) is not None for key in ("role", *_CONTENT)):
        return _message
    if is_typed_part(value):
        return _item
    for key, signs in (("choices", {"message", "text", "delta"}), ("candidates", {"content"})):
        items = value.get(key)
        if isinstance(items, list) and items and all(_is_a_choice(item, signs) for item in items):
            return _choices
    if value.get("object") in ("chat.completion", "text_completion") or any(
        value.get(key) for key in ("promptFeedback", "prompt_feedback")
    ):
        return _choices
    if isinstance(value.get("steps"), list) and "finishReason" in _object_at(value, "steps.0"):
        return _steps
    if any(key.startswith(("llm.", "gen_ai.")) for key in value):
        return _span
    if _wrapped(value) is not None or value.get("object") == "response":
        return _wrapper
    has_text = isinstance(value.get("text", value.get("response")), str)
    if has_text and value.keys() & {"finishReason", "finish_reason", "done"}:
        return _without_a_role
    if any(isinstance(value.get(key), list) for key in ("tool_calls", "toolCalls")):
        return _without_a_role
    return _wrapper if "custom_id" in value and value.keys() & {"response", "result"} else None


def _object_at(value: Row, path: str) -> Row:
    found = dig(value, path)
    return found if isinstance(found, dict) else {}


def _at(value: Row, path: str) -> Any:
    return None if (found := dig(value, path)) is ABSENT else found


def _role_of(message: Row) -> str | None:
    class_path = message.get("id") if "lc" in message else None  # as LangChain serialises it
    names = [message.get(key) for key in ("role", "speaker", "type", "kind")]
    name = class_path[-1] if isinstance(class_path, list) and class_path else None
    name = name or next(filter(None, names), None)
    if not isinstance(name, str) or (name == "thinking" and "role" not in message):
        return None
    if name == "function" and "function" in message:  # one of OpenAI's calls
        return None
    return _ROLES.get(re.sub("message(chunk)?$", "", name.lower()))


def _is_numbered(item: Row) -> bool:
    return "index" in item and _is_a_choice(item, {"message", "content"}) and not _role_of(item)


def _is_a_choice(item: Any, signs: set[str]) -> bool:
    """Return whether an item is a model's choice, and not an option or a retrieved document."""
    if not isinstance(item, dict):
        return False
    has_a_reason = bool(item.keys() & {"finish_reason", "finishReason", "stop_reason"})
    return has_a_reason or any(isinstance(item.get(key), dict) for key in signs)


def _wrapped(value: Row) -> Any:
    inner = (value.get(key) for key in ("messages", "generations", *_WRAPPERS))
    flat = (_out_of_a_batch(item) for item in inner)
    return next(filter(is_model_output, flat), None)


def _out_of_a_batch(value: Any) -> Any:
    """Return the one list that LangChain nests in another, or else the value itself."""
    is_batch = isinstance(value, list) and len(value) == 1 and isinstance(value[0], list)
    return value[0] if is_batch else value


def _outcome(*holders: Any) -> Iterator[Message]:
    """Yield a message without content, if some object says that the reply failed or has calls."""
    objects = [holder for holder in holders if isinstance(holder, dict)]
    if failure := next(filter(None, map(failure_in_reply, objects)), None):
        yield Message("assistant", failure=failure)
    elif any(map(stops_to_call, objects)):
        yield Message("assistant", stops_to_call=True)


def _wrapper(value: Row) -> Iterator[Message]:
    inner, outcome = _wrapped(value), _object_at(value, "result").get("type")
    outcomes = list(_outcome(value, value.get("generation_info")))
    if inner is None and not outcomes:  # a line of a batch that failed
        holders = (value.get("result"), _at(value, "response.body"), value.get("response"))
        outcomes = list(_outcome(*holders, {"status": outcome}))
        if not outcomes:
            raise ValueError("its response has no message")
    yield from _messages(inner or [])
    yield from outcomes


def _choices(value: Row) -> Iterator[Message]:
    choices = value.get("choices") or value.get("candidates") or []
    outcomes = list(
        _outcome(value, value.get("promptFeedback"), value.get("prompt_feedback"), *choices[:1])
    )
    if len(choices) != 1 and not any(outcome.failure for outcome in outcomes):
        raise ValueError(f"the reply has {counted(len(choices), 'choice')}, and should have one")
    yield from _messages(value.get("automatic_function_calling_history") or [])
    for choice in choices[:1]:
        said = choice.get("message") or choice.get("content")
        if "delta" in choice and not said:
            raise ValueError("it is one chunk of a stream, and not the whole reply")
        if queries := next(filter(None, (_at(choice, path) for path in _SEARCHES)), None):
            yield Message("assistant", calls=[Call("google_search", {"queries": queries})])
        yield from _message({"role": "assistant"} | (said or {"content": choice.get("text")}))
    yield from outcomes


def _steps(value: Row) -> Iterator[Message]:
    yield from _messages([{"role": "assistant"} | step for step in value["steps"]])


def _span(value: Row) -> Iterator[Message]:
    attributes = nested(value)
    for paths in _SPAN_PATHS:
        given, said = (decoded(_at(attributes, path)) for path in paths)
        if said:
            yield from _messages(given if isinstance(given, list) else [])
            own = read_messages(said)
            if sum(bool(one.text) for one in own) > 1 and not any(one.calls for one in own):
                raise ValueError("the span has several choices, and should have one")
            reasons = decoded(_at(attributes, "gen_ai.response.finish_reasons")) or []
            whole = decoded(_at(attributes, "output.value"))  # the vendor's own reply
            yield from own
            yield from (
                (one for one in read_messages(whole) if one.failure)
                if is_model_output(whole)
                else ()
            )
            yield from _outcome(
                {"error": attributes.get("error")},
                attributes.get("llm"),
                *(
                    {"finish_reason": one}
                    for one in (reasons if isinstance(reasons, list) else [reasons])
                ),
            )
            return
    raise ValueError("the span has no output messages")


def _serialised(value: Row) -> Iterator[Message]:
    return _message(
        _object_at(value, "kwargs" if "lc" in value else "data") | {"role": _role_of(value)}
    )


def _without_a_role(value: Row) -> Iterator[Message]:
    text = {"text": value["response"]} if isinstance(value.get("response"), str) else {}
    return _message(value | text | {"role": "assistant"})


def _item(value: Row) -> Iterator[Message]:
    """Yield the message that one part is, where it stands alone in a list."""
    part = part_of(value)
    yield from _unfinished([value])
    if part.kind != "other":
        yield from _of_the_assistant([part]) if part.kind != "result" else [_of_a_tool(value)]


def _unfinished(parts: list[Any]) -> Iterator[Message]:
    if any(map(is_unfinished, parts)):
        yield Message("assistant", failure="that it had not finished")


def _of_a_tool(given: Any) -> Message:
    return Message("tool", given=[given])


def _message(value: Row) -> Iterator[Message]:
    role = _role_of(value)
    content = next(filter(None, (_at(value, key) for key in _CONTENT)), value.get("content"))
    content = "" if content is None and value.get("text") == "" else content
    listed = content if isinstance(content, list) else [] if content is None else [content]
    if role in ("system", "tool"):
        yield Message(role, given=[value])
    elif role == "user":
        yield _of_the_user(value, listed)
    elif role == "thinking" or value.get("phase") == "commentary":
        yield Message("assistant", reasoning=_joined([part_of(item).text for item in listed]))
    else:
        parts = list(map(part_of, listed))
        reasoning = (value.get(key) for key in _REASONING)
        if not any(part.kind == "reasoning" for part in parts):
            parts[:0] = [Part("reasoning", text) for text in reasoning if isinstance(text, str)][:1]
        yield from _of_the_assistant([*parts, *_listed_calls(value, parts)])
        yield from _unfinished(listed)
        yield from _outcome(value, value.get("response_metadata"), value.get("additional_kwargs"))


def _of_the_user(value: Row, listed: list[Any]) -> Message:
    """Return a user's message. Anthropic, Gemini and Bedrock send a tool's result as the user."""
    parts = [_part_of_the_user(item) for item in listed]
    is_a_prompt = [dig(item, "part_kind") == "system-prompt" for item in listed]
    if any(part.kind == "result" for part in parts):
        return _of_a_tool(value)
    if listed and all(is_a_prompt):
        return Message("system", given=[value])
    texts = [part.text for part, is_left in zip(parts, is_a_prompt, strict=True) if not is_left]
    attached = [item for item, part in zip(listed, parts, strict=True) if part.kind == "other"]
    return Message("user", _joined(texts), given=[value], attachments=attached)


def _part_of_the_user(item: Any) -> Part:
    try:
        return part_of(item)
    except ValueError:  # whatever a user attaches is neither an answer nor a call
        return Part("other")


def _listed_calls(message: Row, parts: list[Part]) -> Iterator[Part]:
    """Yield the calls that a message lists, but for those that its parts have too."""
    members = _object_at(message, "additional_kwargs") | message
    for key in members.keys() - {*_LISTS_OF_CALLS, *_BESIDE_CALLS}:
        is_private = key.startswith("__")  # LangChain's own notes on the calls that it lists
        if (
            _MAY_HOLD_CALLS.search(key)
            and not is_private
            and members[key]
            and isinstance(members[key], list | dict)
        ):
            raise ValueError(f"a message has the unknown key {quote(key)}, which may hold calls")
    listed = decoded(next(filter(None, (_at(message, key) for key in _LISTS_OF_CALLS)), []))
    listed = [*(listed if isinstance(listed, list) else [listed])]
    if message.get("function_call_name"):  # OpenInference's older attributes
        arguments = message.get("function_call_arguments_json")
        listed.append({"name": message["function_call_name"], "arguments": arguments})
    if message.get("tool_calls") or not listed:
        listed += message.get("invalid_tool_calls") or []
    held = [str(part.call) for part in parts if part.call]
    for given in listed:
        call = call_of(given, is_from_a_vendor=True)
        if str(call) in held:
            held.remove(str(call))
        else:
            yield Part("call", call=call, given=_object_at({"call": given}, "call").get("result"))
    if message.get("toolResults"):
        yield Part("result", given=message["toolResults"])


def _of_the_assistant(parts: list[Part]) -> Iterator[Message]:
    groups: list[list[Part]] = [[]]
    for part in parts:
        if part.kind == "text" and part.text.strip() and any(other.call for other in groups[-1]):
            groups.append([])
        groups[-1].append(part)
    for group in groups:
        texts = [part.text for part in group if part.kind == "text"]
        split = split_reasoning(_joined(texts))
        reasoning = [*(part.text for part in group if part.kind == "reasoning"), split.reasoning]
        refusals = [
            f"a refusal, {quote(part.text, 200)}" for part in group if part.kind == "refusal"
        ]
        yield Message(
            "assistant",
            split.answer if texts and (split.answer or not any(reasoning)) else None,
            "\n".join(filter(None, reasoning)),
            [part.call for part in group if part.call],
            [part.given for part in group if part.given is not None],
            failure="reasoning that never ends" if split.is_cut_off else next(iter(refusals), None),
        )


def _joined(texts: list[str]) -> str:
    """Join text parts. Citations cut a sentence into parts, and others are lines of their own."""
    joined = ""
    for text in filter(None, texts):
        runs_on = not joined or joined[-1].isspace() or text[0].isspace() or text[0] in ".,;:!?)"
        joined += text if runs_on else f"\n{text}"
    return joined
