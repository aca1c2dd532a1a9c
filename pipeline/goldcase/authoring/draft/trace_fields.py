"""Make a case's fields from a trace: what the user gave, what was retrieved, and what happened."""

from collections.abc import Sequence
from typing import Any

from goldcase.authoring.draft.messages import calls_in, messages_in, text_of
from goldcase.authoring.draft.spans import Span, decoded
from goldcase.authoring.naming import unused
from goldcase.core.canonical import sha256, verbatim
from goldcase.core.cells import as_text
from goldcase.core.json_values import ABSENT, dig
from goldcase.core.names import listing, quote
from goldcase.core.results import Row, Rows

RECORDED = "recorded"  # no case field, so it goes to `extra`, which no labeller or scorer sees

_PROMPT_KEYS = ("prompt", "message", "query", "question", "contents", "input")
_ANSWER_KEYS = ("answer", "output", "response", "result", "content", "text")
_USUAL_REFS = ("candidate_ref", "id", "metadata.id")


def trace_fields(spans: Sequence[Span], retrieved_at: str, ref: str | None) -> Row:
    """Return the fields that the spans have. Raises ValueError if a document lacks `ref`."""
    # The head is the system itself. An inner span may be of any part, so it must show a question.
    with_input = [span for span in spans if span.input is not None]
    asked = (span for span in with_input if span is spans[0] or _has_a_question(span.input))
    outer = next(asked, next(iter(with_input), spans[0]))
    recorded = {"answer": _answer(spans, outer), "calls": _calls(spans)}
    fields = {
        "input": _input(outer.input),
        "candidate_snapshot": _snapshot(spans, retrieved_at, ref),
        RECORDED: {key: value for key, value in recorded.items() if value is not None},
    }
    return {name: value for name, value in fields.items() if value is not None}


def _has_a_question(given: Any) -> bool:
    is_named = isinstance(given, dict) and not given.keys().isdisjoint([*_PROMPT_KEYS, "args"])
    return is_named or isinstance(given, str) or any(messages_in(given))


def _input(given: Any) -> Any:
    """Return the user's message, or the conversation up to their last one, or else all of it."""
    turns = [message for message in messages_in(given) if message.role in ("user", "assistant")]
    while turns and turns[-1].role != "user":
        turns.pop()
    if len(turns) > 1:
        return {"messages": [message._asdict() for message in turns]}
    return turns[0].content if turns else _unwrapped(given, _PROMPT_KEYS)


def _unwrapped(value: Any, keys: Sequence[str]) -> Any:
    """Return the one text that a function's arguments or result amount to, or else the value."""
    if isinstance(value, dict):
        named = [value[key] for key in keys if isinstance(value.get(key), str) and value[key]]
        filled = [inner for inner in value.values() if inner not in (None, "", [], {})]
        inner = named[0] if named else _unwrapped(filled, keys)
    else:
        is_single = isinstance(value, list) and len(value) == 1
        inner = _unwrapped(value[0], keys) if is_single else value
    return inner if isinstance(inner, str) else value


def _answer(spans: Sequence[Span], outer: Span) -> Any:
    """Return what the outermost span that has an output said, or else what a model said last."""
    models = [span for span in spans[::-1] if span.kind == "model"]
    for span in [*(span for span in (spans[0], outer) if span.kind is None), *models]:
        said = [message for message in messages_in(span.output) if message.role == "assistant"]
        if said and not any(calls_in(said[-1].content)):
            return said[-1].content
        if span.output is not None and not said and not any(calls_in(span.output)):
            whole = _unwrapped(span.output, _ANSWER_KEYS)
            return text_of(whole) or whole
    return None


def _calls(spans: Sequence[Span]) -> Rows:
    """Return the calls that the models asked for, or those that ran if more are recorded."""
    asked: dict[str, Row] = {}
    for number, span in enumerate(span for span in spans if span.kind == "model"):
        for call_id, call in calls_in(span.output):
            # Two instruments may record one reply, and some models use a tool's name as the id.
            asked[verbatim([call_id or number, call])] = call
    ran = [
        {"name": span.tool_name, "arguments": _arguments(span.input)}
        for span in spans
        if span.kind == "tool"
    ]
    return ran if len(ran) > len(asked) else list(asked.values())


def _arguments(given: Any) -> Any:
    is_wrapped = isinstance(given, dict) and given.keys() == {"input"}
    return given["input"] if is_wrapped and isinstance(given["input"], dict) else given or {}


def _snapshot(spans: Sequence[Span], retrieved_at: str, ref: str | None) -> Rows | None:
    """Return the documents of all retrievals in order. One that comes back again counts once."""
    retrievals = [found for span in spans if (found := span.documents) is not None]
    candidates: dict[str, Row] = {}
    for documents in retrievals:
        taken: set[str] = set()
        for document in map(_document, documents):
            taken.add(name := unused(_ref_of(document, ref), taken))
            own = {"candidate_ref": name, "retrieved_at": retrieved_at}
            candidates.setdefault(name, own | document | own)
    return list(candidates.values()) if retrievals else None


def _document(given: Any) -> Row:
    if not isinstance(given, dict):
        return {"content": given}
    inner = next(
        (given[key] for key in ("document", "kwargs") if isinstance(given.get(key), dict)), given
    )
    return {
        "content" if key == "page_content" else key: decoded(value) if key == "metadata" else value
        for key, value in inner.items()
        if value is not None
    }


def _ref_of(document: Row, ref: str | None) -> str:
    found = (dig(document, path) for path in ([ref] if ref else _USUAL_REFS))
    if name := next(filter(None, (as_text(value) for value in found if value is not ABSENT)), ""):
        return name.strip()
    if ref:
        raise ValueError(f"a document has no {quote(ref)}; it has {listing(document)}")
    return "d" + sha256(verbatim(document.get("content", document)))[:10]
