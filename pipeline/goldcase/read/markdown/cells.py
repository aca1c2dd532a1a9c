"""Turn a line of Markdown into the text that a reader sees, split into cells for a table."""

import re
from collections.abc import Iterator
from contextlib import suppress

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit

from goldcase.core.json_values import decode

CONTAINER_MARKS = " \t>"
WIDE_BAR = "｜"

_INLINE = MarkdownIt("commonmark")
_MARKUP = re.compile(r"[\\`*_\[<&]")
_LETTER = r"[^\W_]"
# GitHub would eat these as emphasis: 138****1234, 张*伟, 2**3, __init__. Chinese has no spaces
# to put around bold text, so two stars beside it are left as markup.
_LITERAL_MARKS = re.compile(
    rf"(?<={_LETTER})(?:\*|\*{{3,}})(?={_LETTER})|(?<=[a-zA-Z0-9])\*\*(?=[a-zA-Z0-9])|__[a-z]+__"
)
# Noncharacters stand in for those marks while the rest is parsed.
_HIDE, _SHOW = str.maketrans("*_", "\ufdd1\ufdd2"), str.maketrans("\ufdd1\ufdd2", "*_")
_BOLD_INSIDE_A_WORD = re.compile(rf"^[^*]*{_LETTER}\*\*{_LETTER}[^*]*\*\*")
_NARROW_RULE = str.maketrans("｜：－—", "|:--")
_STRUCK = re.compile(r"~~.+~~")


def cells_of(line: str) -> list[str]:
    return [plain_text(cell) for cell in raw_cells(line)]


def with_ascii_bars(line: str) -> str:
    """Return `line` with ASCII bars, if it is a table row typed entirely with full-width ones."""
    if "|" in line or not line.lstrip(CONTAINER_MARKS).startswith(WIDE_BAR):
        return line
    is_rule = not line.strip(f"{WIDE_BAR} \t:：-－—")
    return line.translate(_NARROW_RULE) if is_rule else line.replace(WIDE_BAR, "|")


def links_in(cell: str) -> list[str]:
    pieces = (_INLINE.parseInline(cell)[0].children or []) if "](" in cell else []
    targets = (piece.attrs.get("href") or piece.attrs.get("src") for piece in pieces)
    return [str(target) for target in targets if target]


def markup_warnings(line: str) -> Iterator[str]:
    """Yield a warning for each piece of markup that may not be read as its writer meant."""
    for cell in raw_cells(line) if "**" in line or "~~" in line else ():
        if _BOLD_INSIDE_A_WORD.match(cell) and plain_text(cell).count("*") < cell.count("*"):
            yield "** inside a word was read as bold. If the stars are text, write each as \\*"
        if _STRUCK.fullmatch(cell):
            yield "a struck-out cell was read with its ~~. To withdraw a row, delete it"


def raw_cells(line: str) -> list[str]:
    """Return a line's cells with their markup.

    The line is split here because markdown-it drops the cells that the header has no room for.
    """
    cells = escapedSplit(line.lstrip(CONTAINER_MARKS).strip())
    if cells and not cells[0]:
        cells.pop(0)
    if cells and not cells[-1]:
        cells.pop()
    return [cell.strip() for cell in cells]


def plain_text(cell: str) -> str:
    if not _MARKUP.search(cell):
        return cell
    with suppress(ValueError):
        decode(cell)
        return cell  # the backslashes and brackets of JSON are not markup
    guarded = _LITERAL_MARKS.sub(lambda match: match[0].translate(_HIDE), cell)
    pieces = _INLINE.parseInline(guarded)[0].children or []
    shown = "".join(re.sub(r"^<br\s*/?>$", "\n", piece.content) for piece in pieces)
    return shown.translate(_SHOW)
