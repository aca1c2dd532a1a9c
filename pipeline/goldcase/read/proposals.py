"""The title of a change's proposal, and its reason."""

import re
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt

from goldcase.names import fold

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?:.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_WIDE_SPACE = re.compile(r"^(#{1,6})[\xa0\u3000]", re.MULTILINE)  # as pasted from a web page
_TITLE_LABEL = re.compile(
    r"^(?:change proposal|change|proposal)\s*[:：]\s*|^proposal$", re.IGNORECASE
)
# In order of preference.
_REASONS = ("why", "为什么", "problem", "问题", "motivation", "动机", "summary", "背景")
_MARKDOWN = MarkdownIt()


@dataclass(frozen=True)
class Proposal:
    title: str
    why: str
    body: str


def parse_proposal(text: str) -> Proposal:
    body = _COMMENT.sub("", _FRONT_MATTER.sub("", text))
    body = _WIDE_SPACE.sub(r"\1 ", body)
    lines = body.split("\n")
    headings = [
        (int(opening.tag[1]), inline.content.strip(), opening.map[0], opening.map[1])
        for opening, inline in pairwise(_MARKDOWN.parse(body))
        if opening.type == "heading_open" and opening.map and not opening.level
    ]
    has_title = bool(headings) and headings[0][0] == 1 and _words(headings[0][1]) not in _REASONS
    title = _TITLE_LABEL.sub("", headings[0][1]) if has_title else ""
    sections = headings[has_title:]
    for word in _REASONS:
        for at, (level, name, _, start) in enumerate(sections):
            if re.match(rf"{word}(?![a-z])", _words(name)):
                ends = (first for other, _, first, _ in sections[at + 1 :] if other <= level)
                if why := "\n".join(lines[start : next(ends, None)]).strip():
                    return Proposal(title, why, body)
    return Proposal(title, "", body)


def _words(heading: str) -> str:
    """Without its number, emphasis or emoji."""
    return re.sub(r"^[\W\d_]+|[\W_]+$", "", fold(heading))
