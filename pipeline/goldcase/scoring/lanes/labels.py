"""Did the classifier give the right labels and class, and was it as sure as it should be?"""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from goldcase.compile.cases.labels import label_name, label_names
from goldcase.core.cells import missing_kind
from goldcase.scoring.lanes.base import Marker, Tally, Values
from goldcase.scoring.selection import ReadyCase
from goldcase_schemas.metrics import OVERALL
from goldcase_schemas.predictions import Labels


def _expected(case: ReadyCase, key: str) -> Any:
    value = case.gold.get(key)
    return None if missing_kind(f"expected.{key}", value) else value


def _band(case: ReadyCase) -> tuple[float, float] | None:
    low, high = (_expected(case, key) for key in ("min_confidence", "max_confidence"))
    if low is None and high is None:
        return None
    return -math.inf if low is None else low, math.inf if high is None else high


def _measure(case: ReadyCase, said: Labels | None) -> Values:
    values: Values = {}
    if (labels := _expected(case, "labels")) is not None:
        given = said.labels if said else None
        values["exact_match"] = given is not None and label_names(given) == label_names(labels)
    if (gold_class := _expected(case, "class")) is not None:
        values["class_accuracy"] = _class_of(said) == label_name(gold_class)
    band, confidence = _band(case), said.confidence if said else None
    is_inside = not band or (confidence is not None and band[0] <= confidence <= band[1])
    values["confidence_in_band"] = said is not None and is_inside
    return values | {OVERALL: all(values.values()), "avg_confidence": confidence}


def _tally(case: ReadyCase, said: Labels | None) -> Iterator[Tally]:
    if (labels := _expected(case, "labels")) is not None:
        gold, given = label_names(labels), label_names(said.labels if said else None)
        for label in sorted({*gold, *given}):
            yield "labels", label if label in gold else None, label if label in given else None
    if (gold_class := _expected(case, "class")) is not None:
        yield "class", label_name(gold_class), _class_of(said)


def _class_of(said: Labels | None) -> str | None:
    return label_name(said.class_) if said and said.class_ is not None else None


def _shown(labels: Iterable[Any] | None, class_: Any) -> str:
    parts = [] if labels is None else [f"[{', '.join(label_names(labels))}]"]
    return " ".join(parts if class_ is None else [*parts, label_name(class_)])


def _gold(case: ReadyCase) -> str:
    low, high = _band(case) or (-math.inf, math.inf)
    bounds = (f" {sign}{at:g}" for sign, at in (("≥", low), ("≤", high)) if math.isfinite(at))
    return _shown(_expected(case, "labels"), _expected(case, "class")) + "".join(bounds)


MARKER = Marker[Labels](
    _measure,
    _gold,
    answer=lambda said: _shown(said.labels, said.class_),
    remark=lambda said: "" if said.confidence is None else f" {said.confidence:g}",
    tally=_tally,
)
