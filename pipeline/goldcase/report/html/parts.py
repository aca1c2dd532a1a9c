"""Text, tables and marks that every page uses. Each is bounded, so that a page is too."""

from collections.abc import Iterable, Iterator, Sequence

import htpy as h

from goldcase.report.figures import cut
from goldcase.report.layout import Element, Heading, Table, printable

ROWS_SHOWN = 100
LONGEST_TEXT = 600
_LONGEST_WORD = 32
# A shape and a word go with every colour.
_MARKS = {
    "good": ("●", "gate passed right"),
    "up": ("▲", "better closer"),
    "doubt": ("◐", "shadow inconclusive mixed changed"),
    "bad": ("✕", "blocked failed error wrong"),
    "down": ("▼", "worse further"),
}
_TONES = {word: (tone, sign) for tone, (sign, words) in _MARKS.items() for word in words.split()}


def text(value: str | None, width: int = LONGEST_TEXT) -> str:
    return printable(cut(value, width))


def tone_of(word: str) -> tuple[str, str]:
    """Return the colour and the sign that go with a status or a verdict."""
    return _TONES.get(word, ("plain", "○"))


def badge(word: str, label: str | None = None) -> h.Element:
    tone, sign = tone_of(word)
    return h.span(class_=["badge", tone])[
        h.i(aria_hidden="true")[sign], " ", text(label or word.replace("_", " "))
    ]


def headline(*sentences: str) -> h.Element:
    return h.h1[[[h.span[text(sentence)], " "] for sentence in sentences]]


def note(*content: h.Node) -> h.Element:
    return h.p(".note")[content]


def flag(sentence: str) -> h.Element:
    return h.p(".flag")[h.b["⚑ "], text(sentence)]


def folded(title: str, content: h.Node) -> h.Element:
    return h.details(".fold")[h.summary[title], content]


def facts(pairs: Iterable[tuple[str, str]]) -> h.Element:
    return h.dl(".facts")[[h.div[h.dt[name], h.dd[text(value)]] for name, value in pairs]]


def grid(header: Sequence[str], rows: Iterable[Sequence[h.Node]], numeric: Sequence[str]) -> h.Node:
    """Return a table whose cells may be figures. On a narrow screen, each row is a card."""
    kinds = [(name, name in numeric and "number") for name in header]
    return h.table(".grid")[
        h.thead[h.tr[[h.th(scope="col", class_=kind)[name] for name, kind in kinds]]],
        h.tbody[
            [
                h.tr[
                    h.th(scope="row")[first],
                    [
                        h.td(data_name=name, class_=kind)[cell]
                        for (name, kind), cell in zip(kinds[1:], cells, strict=True)
                    ],
                ]
                for first, *cells in rows
            ]
        ],
    ]


def elements(page: Iterable[Element], rest: str = "`goldcase sql` has") -> list[h.Node]:
    """Return the same content as the text and Markdown forms of a page."""
    return [node for element in page for node in _nodes(element, rest)]


def _nodes(element: Element, rest: str) -> Iterator[h.Node]:
    if isinstance(element, Heading):
        yield h.h3[text(element.text)]
    elif isinstance(element, str):
        yield h.p[text(element)]
    elif lines := element.rows if isinstance(element, Table) else element:
        yield _table(element) if isinstance(element, Table) else _list(element)
        if len(lines) > ROWS_SHOWN:
            place = coded(rest.split("`"))
            yield note(f"The first {ROWS_SHOWN} are shown; ", place, f" all {len(lines):,}.")


def coded(parts: list[str]) -> h.Node:
    """Return the parts with every second one marked up as code."""
    return [h.code[part] if index % 2 else part for index, part in enumerate(parts)]


def _list(lines: list[str]) -> h.Node:
    return h.ul[[h.li[text(line)] for line in lines[:ROWS_SHOWN]]]


def _table(whole: Table) -> h.Node:
    table = Table(whole.header, whole.rows[:ROWS_SHOWN])
    numeric = [table.is_numeric(index) for index in range(len(table.header))]

    def cells(tag: h.Element, row: Sequence[str]) -> h.Node:
        return h.tr[[_cell(tag, *pair) for pair in zip(row, numeric, strict=True)]]

    return h.div(".scroll")[
        h.table[
            h.thead[cells(h.th, table.header)], h.tbody[[cells(h.td, row) for row in table.rows]]
        ]
    ]


def _cell(tag: h.Element, value: str, is_numeric: bool) -> h.Node:
    if is_numeric or len(value) > _LONGEST_WORD:
        tag = tag(".number" if is_numeric else ".prose")
    return tag[text(value)]
