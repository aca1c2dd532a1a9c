"""Figures made of boxes, which keep their labels readable at any width. Each has its numbers."""

from collections.abc import Iterable, Mapping

import htpy as h


def _share(part: float, whole: float) -> str:
    return f"{100 * part / whole if whole else 0:.2f}%"


def legend(fills: Mapping[str, str]) -> h.Element:
    return h.p(".legend")[[h.span[h.i(class_=fill), name] for fill, name in fills.items()]]


def bar(parts: Mapping[str, float], whole: float) -> h.Element:
    """Draw a bar of parts, which are keyed by their fill."""
    return h.span(".bar", aria_hidden="true")[_segments(parts, whole, "width")]


def column(parts: Mapping[str, float], whole: float, title: str, *kinds: str) -> h.Element:
    return h.span(class_=["column", *kinds], title=title)[_segments(parts, whole, "height")]


def _segments(parts: Mapping[str, float], whole: float, side: str) -> h.Node:
    return [
        h.i(class_=fill, style=f"{side}:{_share(size, whole)}")
        for fill, size in parts.items()
        if size
    ]


def columns(drawn: Iterable[h.Node], label: str, top: int, axis: h.Node) -> h.Element:
    return h.figure(".chart")[
        h.span(".top")[f"{top:,}"],
        h.div(".columns", role="img", aria_label=label)[list(drawn)],
        h.figcaption[axis],
    ]


def interval(
    value: float | None, low: float | None, high: float | None, mark: float | None = None
) -> h.Element:
    """Draw a value, its interval and a tick at `mark`, on a scale from 0 to 1."""
    has_range = low is not None and high is not None
    span = f"left:{_share(low or 0, 1)};width:{_share((high or 0) - (low or 0), 1)}"
    return h.span(".interval", aria_hidden="true")[
        has_range and h.i(".range", style=span), _point("tick", mark), _point("dot", value)
    ]


def difference(change: float, low: float | None, high: float | None, reach: float) -> h.Element:
    """Draw a change and its interval on a scale from -`reach` to `reach`, with a tick at zero."""
    value, left, right = (
        None if end is None else 0.5 + end / (2 * reach or 1) for end in (change, low, high)
    )
    return interval(value, left, right, mark=0.5)


def _point(kind: str, value: float | None) -> h.Node:
    return value is not None and h.i(class_=kind, style=f"left:{_share(value, 1)}")
