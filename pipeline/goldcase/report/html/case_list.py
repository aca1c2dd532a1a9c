"""Embed cases in a page as data. page.js searches them, and draws a case when it is opened."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import htpy as h
from markupsafe import Markup

from goldcase.core.results import Row
from goldcase.report.html.parts import ROWS_SHOWN, note, text, tone_of
from goldcase.report.layout import Element, Heading, Table

_MOST_BYTES = 2_500_000

Block = dict[str, Any]  # its `type` names the function of page.js that draws it


class Entry(NamedTuple):
    place: int  # in the list; the order in which entries come decides only which of them fit
    case_id: str
    about: str
    marks: list[Block]
    kinds: Sequence[Mapping[str, str]]  # it passes the filters if one of these does
    story: list[Block]


def input_of(case: Row) -> str:
    """Return a short text of the input of a row of `cases`."""
    clues = {"name": None} | json.loads(case["input_clues"] or "{}")
    words = (
        clue for key, clue in clues.items() if isinstance(clue, str) and not key.endswith("_time")
    )
    return (
        case["input_text"]
        or _question_in(json.loads(case["input"] or "null"))
        or case["input"]
        or ", ".join(words)
    )


def _question_in(given: Any) -> str | None:
    """Return the text of an input that is text, a conversation, or an object with a question."""
    if isinstance(given, dict):
        return _question_in(given.get("question") or given.get("messages") or given.get("content"))
    if isinstance(given, list):
        said = [
            message
            for message in given
            if isinstance(message, dict) and message.get("role") == "user"
        ]
        return _question_in(said[-1]) if said else None
    return given if isinstance(given, str) else None


def mark(word: str, label: str | None = None) -> Block:
    tone, sign = tone_of(word)
    return {
        "type": "badge",
        "tone": tone,
        "sign": sign,
        "text": text(label or word.replace("_", " ")),
    }


def block(kind: str, words: str | None, **more: Any) -> Block:
    return {"type": kind, "text": text(words), **more}


def blocks(page: Iterable[Element]) -> Iterator[Block]:
    """Yield the same content as the text and Markdown forms of a page."""
    for element in page:
        if isinstance(element, Heading):
            yield block("heading", element.text)
        elif isinstance(element, str):
            yield block("paragraph", element)
        elif lines := element.rows if isinstance(element, Table) else element:
            if isinstance(element, Table):
                rows = [list(map(text, row)) for row in element.rows[:ROWS_SHOWN]]
                yield {"type": "table", "header": element.header, "rows": rows}
            else:
                yield {"type": "list", "items": list(map(text, element[:ROWS_SHOWN]))}
            if len(lines) > ROWS_SHOWN:
                yield block(
                    "note",
                    f"The first {ROWS_SHOWN} are shown; goldcase explain has all {len(lines):,}.",
                )


def case_list(entries: Iterable[Entry], total: int, choice: str, rest: str) -> h.Node:
    """Return the list. If not all fit, `choice` says which did, and `rest` finds the others."""
    rows: list[tuple[int, str]] = []
    options: dict[str, set[str]] = {}
    room = _MOST_BYTES
    for entry in entries:
        row = _as_json(entry)
        if (room := room - len(row.encode(errors="replace"))) < 0:
            break
        rows.append((entry.place, row))
        for name, value in (pair for kind in entry.kinds for pair in kind.items()):
            options.setdefault(name, set()).add(value)
    left_out = len(rows) < total and note(
        h.b[f"This page holds {len(rows):,} of the {total:,} cases"],
        f", {choice}, and its search finds no others. For the rest: ",
        h.code[text(rest)],
    )
    data = ",\n".join(row for _, row in sorted(rows))
    return h.div(".finder")[
        left_out,
        h.noscript[
            note("The list of cases needs JavaScript. Without it, use ", h.code[text(rest)])
        ],
        h.form(role="search", hidden=True)[
            h.input(type="search", placeholder="Search these cases", aria_label="Search"),
            [_filter(name, values) for name, values in options.items() if len(values) > 1],
            h.output,
        ],
        h.div(".cases"),
        h.button(type="button", hidden=True)["Show more"],
        h.script(type="application/json")[Markup(f"[{data}]")],
    ]


def _filter(name: str, values: set[str]) -> h.Node:
    return h.select(name=name, aria_label=name)[
        h.option(value="")[f"Any {name}"],
        [h.option(value=value)[text(value, 40)] for value in sorted(values)],
    ]


def _as_json(entry: Entry) -> str:
    """Return an entry as JSON without any `<`, so that no text can end its script element."""
    shown = {"id": text(entry.case_id, 120), "about": text(entry.about, 140)}
    data = shown | {"marks": entry.marks, "kinds": entry.kinds, "story": entry.story}
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
