"""Read the text on either side of a match, which a pattern that polars runs cannot look at."""

import re

Match = re.Match[str]

_REACH = 80


def text_before(match: Match) -> str:
    return match.string[max(0, match.start() - _REACH) : match.start()]


def text_after(match: Match, end: int | None = None) -> str:
    end = end or match.end()
    return match.string[end : end + _REACH]
