"""Find the personal data and secrets in one piece of text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from goldcase.core.privacy.decoding import Decoded, decodings
from goldcase.core.privacy.detectors import DETECTORS, Detector, Opacity, worth_a_look
from goldcase_schemas.vocabulary import FINDINGS

_WORTH_A_LOOK = re.compile(worth_a_look(Opacity.PROSE))
_MASK = re.compile(rf'"?\[(?:{"|".join(FINDINGS)})(?: [0-9a-f]{{10}})?\]"?')


class Span(NamedTuple):
    start: int
    end: int
    kind: str


def find(
    text: str, opacity: Opacity = Opacity.PROSE, detectors: Sequence[Detector] = DETECTORS
) -> list[Span]:
    """Return the findings as sorted spans of `text`, with overlapping ones merged."""
    if opacity is Opacity.ANSWER and text.strip().isdecimal():
        opacity = Opacity.CODE
    matches = [
        span
        for decoded in decodings(text)
        if _WORTH_A_LOOK.search(decoded.text)
        for detector in detectors
        if opacity <= detector.up_to
        for span in _detect(detector, decoded)
    ]
    spans: list[Span] = []
    for span in sorted(matches, key=lambda span: (span.start, -span.end)):
        if _is_a_mask(text, span):
            continue
        if spans and span.start < spans[-1].end:
            spans[-1] = spans[-1]._replace(end=max(spans[-1].end, span.end))
        else:
            spans.append(span)
    return spans


def _is_a_mask(text: str, span: Span) -> bool:
    """Return whether a span lies inside a mask, as when a masked draft is compiled."""
    around = _MASK.finditer(text, max(0, span.start - 20), span.end + 1)
    return any(mask.start() <= span.start and span.end <= mask.end() for mask in around)


def _detect(detector: Detector, decoded: Decoded) -> Iterator[Span]:
    pattern, position = re.compile(detector.pattern), 0
    while match := pattern.search(decoded.text, position):
        start = match.start(pattern.groups)
        if detector.extent:
            bounds = detector.extent(decoded, start)
        else:
            bounds = (start, end) if (end := detector.end(match)) else None
        if bounds:
            yield Span(*decoded.original_span(*bounds), detector.kind)
            position = bounds[1]
        else:  # a refused number may have swallowed the start of a real one
            position = match.start() + 1 if detector.kind == "phone" else match.end()
