"""Say what one part of a message holds: text, reasoning, a call, a tool's result or nothing."""

import re
from typing import Any, Literal, NamedTuple

from goldcase.core.names import listing, quote
from goldcase.core.results import Row
from goldcase.model_output.calls import Call, call_of

Kind = Literal["text", "reasoning", "call", "result", "refusal", "other"]

# By a part's `type` or `part_kind`, or by its key for Gemini and Bedrock, without case, _ and -.
_WORDS: dict[Kind, str] = {
    "text": "text outputtext inputtext citationscontent userprompt systemprompt",
    "reasoning": """reasoning thinking redactedthinking redactedreasoning reasoningcontent
        reasoningtext summarytext""",
    "call": """toolcall tooluse functioncall customtoolcall servertooluse servertoolcall mcptooluse
        mcpcall mcpapprovalrequest builtintoolcall invalidtoolcall toolinvocation dynamictool""",
    "result": """toolresult toolreturn toolerror toolresponse toolcallresponse functionresponse
        servertoolresult servertoolcallresponse builtintoolreturn codeexecutionresult retryprompt
        toolsearchoutput searchresult""",
    "refusal": "refusal",
    "other": """image imageurl inputimage inputaudio inputfile audio video document file filedata
        inlinedata blob uri textplain reasoningfile containerupload guardcontent cachepoint
        stepstart source sourceurl sourcedocument compaction itemreference mcplisttools
        mcpapprovalresponse toolapprovalrequest toolapprovalresponse""",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
_TEXT_KEYS = ("text", "content", "thinking", "reasoning", "refusal", "reasoningText", "summary")
_NOT_ARGUMENTS = ("id", "call_id", "type", "status", "result", "results", "output", "outputs")


class Part(NamedTuple):
    kind: Kind
    text: str = ""
    call: Call | None = None
    given: Any = None  # a tool's result, as it was recorded


def is_typed_part(value: Row) -> bool:
    """Return whether an object is a part by its type, as the items of OpenAI's Responses are."""
    name = _type_of(value)
    return isinstance(name, str) and _kind_of(name) not in (None, "other")


def part_of(given: Any) -> Part:
    """Return what a part holds, or raise ValueError if it is of no known kind."""
    if isinstance(given, str):
        return Part("text", given)
    if not isinstance(given, dict):
        raise ValueError(f"a message has the part {quote(given, 40)}, which is not an object")
    part = given.get("message_content", given)  # as OpenInference has it
    name = _type_of(part)
    if isinstance(name, str):
        kind = _kind_of(name)
    else:
        name, kind, part = _by_its_key(part)
    if kind is None:
        raise ValueError(
            f"a message has a part of the unknown kind {(name and quote(name)) or listing(part)}"
        )
    if kind == "call":
        results = [
            holder.get(key)
            for holder in (part, part.get("toolInvocation") or {})
            for key in ("output", "result")
        ]
        return Part(kind, call=_call_in(str(name), part), given=list(filter(None, results)) or None)
    if kind == "result":
        return Part(kind, given=given)
    if kind == "other":
        return Part(kind)
    text = _text_in(part)
    if kind == "text" and text is None:
        raise ValueError(f"a message has a part of the kind {quote(name)} that has no text")
    return Part("reasoning" if part.get("thought") is True else kind, text or "")


def _type_of(part: Row) -> Any:
    is_a_call = part.keys() >= {"toolCallId", "toolName"}  # Vercel's traces leave the type out
    return part.get("type") or part.get("part_kind") or ("tool-call" if is_a_call else None)


def _kind_of(name: str) -> Kind | None:
    if kind := _KINDS.get(re.sub("[_-]", "", name).lower()):
        return kind
    if name.endswith(("_call_output", "_tool_result")):
        return "result"
    if (
        name.endswith("_call")
        or name.startswith("tool-")
        or name in ("executableCode", "executable_code")
    ):
        return "call"
    return "other" if name.startswith("data-") else None


def _by_its_key(part: Row) -> tuple[str | None, Kind | None, Row]:
    """Return the name, kind and content of a part that has no type. A call goes before text."""
    keys = [key for key in part if part[key] is not None]
    kinds = {kind: key for key in keys if (kind := _kind_of(key))}
    kind = next((kind for kind in ("call", *_WORDS) if kind in kinds), None)
    if kind is None:
        is_empty = all(
            key.lower().replace("_", "") in ("thoughtsignature", "thought") for key in keys
        )
        return None, "other" if is_empty else None, part
    key = kinds[kind]
    return key, kind, part[key] if isinstance(part[key], dict) else part


def _call_in(name: str, part: Row) -> Call:
    is_named_by_type = name.startswith("tool-") and _KINDS.get(name.replace("-", "")) != "call"
    if is_named_by_type:  # as in Vercel's UI messages
        part = part | {"name": name.removeprefix("tool-")}
    elif not (part.get("name") or re.sub("[_-]", "", name).lower() in _KINDS):
        # A tool that the vendor runs, such as web_search_call, has neither name nor arguments.
        arguments = {key: part[key] for key in part if key not in _NOT_ARGUMENTS and part[key]}
        part = {"name": name.removesuffix("_call"), "arguments": arguments, "id": part.get("id")}
    return call_of(part, is_from_a_vendor=True)


def _text_in(value: Any) -> str | None:
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text_in, value)))
    if isinstance(value, dict):
        texts = [_text_in(value[key]) for key in (*_TEXT_KEYS, "value") if key in value]
        return next(filter(None, texts), "" if "" in texts else None)
    return value if isinstance(value, str) else None
