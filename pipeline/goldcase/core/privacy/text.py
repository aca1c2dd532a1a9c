"""Find the personal data and secrets in one piece of text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from goldcase.core.privacy.decoding import Decoded, decodings
from goldcase.core.privacy.detectors import DETECTORS, Detector, Opacity, worth_a_look
from goldcase_schemas.vocabulary import FINDINGS

_WORTH_A_LOOK = re.compile(worth_a_look(Opacity.PROSE))
_MASK = re.compile(rf'"?\[(?:{"|".join(FINDINGS)})(?: [0-9a-f]{{10}})?\]"?')


class Found(NamedTuple):
    start: int
    end: int
    kind: str


def find(
    text: str, opacity: Opacity = Opacity.PROSE, detectors: Sequence[Detector] = DETECTORS
) -> list[Found]:
    """Return the findings in order, as spans of `text` itself. Those that overlap are made one."""
    if opacity is Opacity.ANSWER and text.strip().isdecimal():
        opacity = Opacity.CODE
    matches = [
        found
        for decoded in decodings(text)
        if _WORTH_A_LOOK.search(decoded.text)
        for detector in detectors
        if opacity <= detector.up_to
        for found in _detected(detector, decoded)
    ]
    spans: list[Found] = []
    for found in sorted(matches, key=lambda found: (found.start, -found.end)):
        if _is_a_mask(text, found):
            continue
        if spans and found.start < spans[-1].end:
            spans[-1] = spans[-1]._replace(end=max(spans[-1].end, found.end))
        else:
            spans.append(found)
    return spans


def _is_a_mask(text: str, found: Found) -> bool:
    """Masked text is scanned again, as when a draft is compiled."""
    around = _MASK.finditer(text, max(0, found.start - 20), found.end + 1)
    return any(mask.start() <= found.start and found.end <= mask.end() for mask in around)


def _detected(detector: Detector, decoded: Decoded) -> Iterator[Found]:
    pattern, position = re.compile(detector.pattern), 0
    while match := pattern.search(decoded.text, position):
        start = match.start(pattern.groups)
        if detector.extent:
            span = detector.extent(decoded, start)
        else:
            span = (start, end) if (end := detector.end(match)) else None
        if span:
            yield Found(*decoded.original_span(*span), detector.kind)
            position = span[1]
        else:  # a refused number may have swallowed the start of a real one
            position = match.start() + 1 if detector.kind == "phone" else match.end()
