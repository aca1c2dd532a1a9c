"""A page of headings, sentences and tables, and its text and Markdown forms."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from rich.cells import cell_len

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# An underscore inside a word, as in missing_id, is not markup.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$#!]|(?<![^\W_])_|_(?![^\W_])|(?<=\w):(?=//)")
_NUMBER = re.compile(r"[-+<]?[0-9][0-9,./]*(%| pp)?|n/a|")
_WIDEST_PADDING = 80


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def is_numeric(self, column: int) -> bool:
        cells = [row[column] for row in self.rows]
        return any(cells) and all(map(_NUMBER.fullmatch, cells))


@dataclass(frozen=True)
class Fold:
    """Content that Markdown hides until it is opened."""

    title: str
    content: Sequence["Element"]


Element = Heading | Table | str | list[str]


def table_of(rows: Iterable[dict[str, Any]], *columns: str) -> Table:
    return Table(columns, [[_shown(row[name]) for name in columns] for row in rows])


def _shown(value: Any) -> str:
    return "" if value is None else f"{value:,}" if type(value) is int else str(value)


def printable(text: str) -> str:
    """Return text with its control characters escaped, so that it cannot move the cursor."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def as_text(page: Iterable[Element | Fold]) -> str:
    lines: list[str] = []
    indent = ""
    for element in page:
        if isinstance(element, Fold):
            lines += ["", as_text(element.content).rstrip()]
        elif isinstance(element, Heading):
            lines += [""] * bool(lines) + [printable(element.text)]
            indent = "  "
        elif isinstance(element, Table):
            lines += [indent + "  ".join(row).rstrip() for row in _aligned(element, printable)]
        else:
            lines += [indent + printable(line) for line in _lines(element)]
    return "\n".join(lines) + "\n"


def as_markdown(page: Iterable[Element | Fold]) -> str:
    blocks = []
    for element in page:
        if isinstance(element, Fold):
            title = html.escape(printable(element.title))
            blocks.append(
                f"<details><summary>{title}</summary>\n\n{as_markdown(element.content)}\n</details>"
            )
        elif isinstance(element, Heading):
            blocks.append(f"## {_escaped(element.text)}")
        elif isinstance(element, Table):
            header, *rows = (f"| {' | '.join(row)} |" for row in _aligned(element, _escaped))
            rules = (
                "--:" if element.is_numeric(index) else "---"
                for index in range(len(element.header))
            )
            blocks.append("\n".join([header, f"| {' | '.join(rules)} |", *rows]))
        elif isinstance(element, str):
            blocks.append(_escaped(element))
        elif element:
            blocks.append("\n".join(f"- {_escaped(item)}" for item in element))
    return "\n\n".join(blocks) + "\n"


def _lines(element: str | list[str]) -> list[str]:
    return [element] if isinstance(element, str) else element


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _aligned(table: Table, escape: Callable[[str], str]) -> list[list[str]]:
    rows = [[escape(cell) for cell in row] for row in (table.header, *table.rows)]
    for column in range(len(table.header)):
        # One long cell must not push every other row off the screen.
        width = min(max(cell_len(row[column]) for row in rows), _WIDEST_PADDING)
        is_numeric = table.is_numeric(column)
        for row in rows:
            padding = " " * (width - cell_len(row[column]))
            row[column] = padding + row[column] if is_numeric else row[column] + padding
    return rows
