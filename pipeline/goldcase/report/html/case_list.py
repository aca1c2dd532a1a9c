"""A searchable list of cases, each of which opens. It stops before the page grows large."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import htpy as h
from markupsafe import Markup

from goldcase.core.results import Row
from goldcase.report.html.parts import note, text

_MOST_BYTES = 2_500_000


class Entry(NamedTuple):
    place: int  # in the list; the order in which entries come decides only which fit
    case_id: str
    about: str
    marks: h.Node
    kinds: Sequence[Mapping[str, str]]  # it passes the filters if one of these does
    story: h.Node


def input_of(case: Row) -> str:
    """Of a row of `cases`."""
    clues = {"name": None} | json.loads(case["input_clues"] or "{}")
    words = (at for key, at in clues.items() if isinstance(at, str) and not key.endswith("_time"))
    return case["input_text"] or ", ".join(words)


def case_list(entries: Iterable[Entry], total: int, choice: str, rest: str) -> h.Node:
    """If not all fit, `choice` says which did, and `rest` is a command that finds the others."""
    rows: list[tuple[int, Markup]] = []
    options: dict[str, set[str]] = {}
    room = _MOST_BYTES
    for entry in entries:
        row = Markup(_row(entry))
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
    return h.div(".finder")[
        left_out,
        h.form(role="search", hidden=True)[
            h.input(type="search", placeholder="Search these cases", aria_label="Search"),
            [_filter(name, values) for name, values in options.items() if len(values) > 1],
            h.output,
        ],
        h.div(".cases")[[row for _, row in sorted(rows)]],
        h.button(type="button", hidden=True)["Show more"],
    ]


def _filter(name: str, values: set[str]) -> h.Node:
    return h.select(name=name, aria_label=name)[
        h.option(value="")[f"Any {name}"],
        [h.option(value=value)[text(value, 40)] for value in sorted(values)],
    ]


def _row(entry: Entry) -> h.Element:
    return h.details(".case", data_kinds=json.dumps(entry.kinds, ensure_ascii=False))[
        h.summary[
            h.b[text(entry.case_id, 120)],
            h.span(".about")[text(entry.about, 140)],
            h.span(".marks")[entry.marks],
        ],
        h.div(".story")[entry.story],
    ]
