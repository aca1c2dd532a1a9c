"""Return the text on either side of a match, since polars' patterns cannot look around."""

import re

Match = re.Match[str]

_CONTEXT_LENGTH = 80


def text_before(match: Match) -> str:
    return match.string[max(0, match.start() - _CONTEXT_LENGTH) : match.start()]


def text_after(match: Match, end: int | None = None) -> str:
    end = end or match.end()
    return match.string[end : end + _CONTEXT_LENGTH]
