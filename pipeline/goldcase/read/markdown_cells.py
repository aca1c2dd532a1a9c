"""One line of a Markdown table as the text of its cells."""

import re
from collections.abc import Iterator
from contextlib import suppress

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit

from goldcase.read.json_values import decode

CONTAINER_MARKS = " \t>"

_INLINE = MarkdownIt("commonmark")
_MARKUP = re.compile(r"[\\`*_\[<&]")
_LETTER = r"[^\W_]"
# GitHub would eat these as emphasis: 138****1234, 张*伟, 2**3, __init__. Chinese has no spaces
# to put around bold text, so two stars beside it are left as markup.
_MEANT_AS_TYPED = re.compile(
    rf"(?<={_LETTER})(?:\*|\*{{3,}})(?={_LETTER})|(?<=[a-zA-Z0-9])\*\*(?=[a-zA-Z0-9])|__[a-z]+__"
)
# Noncharacters stand in for those marks while the rest is parsed.
_HIDE, _SHOW = str.maketrans("*_", "\ufdd1\ufdd2"), str.maketrans("\ufdd1\ufdd2", "*_")
_BOLD_INSIDE_A_WORD = re.compile(rf"^[^*]*{_LETTER}\*\*{_LETTER}[^*]*\*\*")
_STRUCK = re.compile(r"~~.+~~")


def cells_of(line: str) -> list[str]:
    return [_plain_text(cell) for cell in _typed_cells(line)]


def doubts_about(line: str) -> Iterator[str]:
    """The ways in which the line may not be read as its writer meant."""
    for cell in _typed_cells(line) if "**" in line or "~~" in line else ():
        if _BOLD_INSIDE_A_WORD.match(cell) and _plain_text(cell).count("*") < cell.count("*"):
            yield "** inside a word was read as bold. If the stars are text, write each as \\*"
        if _STRUCK.fullmatch(cell):
            yield "a struck-out cell was read with its ~~. To withdraw a row, delete it"


def _typed_cells(line: str) -> list[str]:
    """From the line itself, because markdown-it drops the cells that a header has no room for."""
    cells = escapedSplit(line.lstrip(CONTAINER_MARKS).strip())
    if cells and not cells[0]:
        cells.pop(0)
    if cells and not cells[-1]:
        cells.pop()
    return [cell.strip() for cell in cells]


def _plain_text(cell: str) -> str:
    if not _MARKUP.search(cell):
        return cell
    with suppress(ValueError):
        decode(cell)
        return cell  # the backslashes and brackets of JSON are not markup
    guarded = _MEANT_AS_TYPED.sub(lambda match: match[0].translate(_HIDE), cell)
    pieces = _INLINE.parseInline(guarded)[0].children or []
    shown = "".join(re.sub(r"^<br\s*/?>$", "\n", piece.content) for piece in pieces)
    return shown.translate(_SHOW)
