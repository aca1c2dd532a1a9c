"""Check the lanes, sources and metrics that the scoring tables of goldcase.toml name."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from goldcase.core.config.base import SettingError
from goldcase.core.config.scoring import GateConfig, GraderConfig
from goldcase.core.names import quote, suggest
from goldcase.lanes.base import Lane
from goldcase.lanes.registry import CALIBRATED, Lanes, grader_metrics, with_metrics
from goldcase_schemas.fields import CASE_FIELDS

# A comparison and a case's explanation use these names for other things.
_RESERVED = ("cases", "error", "judge", "rejected_rows", "expired_cases", "lost_cases")


def check_lane(key: tuple[str, ...], name: str, lanes: Lanes) -> None:
    _check(key, name, "a lane that can be scored", lanes)


def with_graders(lanes: Lanes, graders: Mapping[str, GraderConfig]) -> dict[str, Lane[Any]]:
    """Return the lanes with a metric for each of their graders, or raise SettingError."""
    graded = dict(lanes)
    for name, grader in graders.items():
        if not re.fullmatch(r"[\w-]+", name) or name in _RESERVED or name.endswith(CALIBRATED):
            fix = "Give it another name, of letters, digits, _ and -."
            raise SettingError(("graders", name), "this cannot name a metric", fix)
        # Only a run shows which values a grader gives.
        row = {"name": name, "better": grader.better, "judge": grader.judge, "scale": "any"}
        for lane in dict.fromkeys(grader.lanes):
            check_lane(("graders", name, "lanes"), lane, lanes)
            if name in lanes[lane].metrics:
                cause = f"{lane} has a metric of this name"
                raise SettingError(("graders", name), cause, "Give the grader another name.")
            graded[lane] = with_metrics(graded[lane], grader_metrics(row))
    return graded


def check_gate(
    key: tuple[str, ...], gate: GateConfig, lanes: Lanes, sources: Collection[str]
) -> None:
    check_lane((*key, "lane"), gate.lane, lanes)
    _check((*key, "provenance"), gate.provenance, "a provenance", CASE_FIELDS["provenance"].choices)
    if gate.source is not None:
        _check((*key, "source"), gate.source, "a source", sources)
    lane = lanes[gate.lane]
    for bound, limits in (("min", gate.min), ("max", gate.max)):
        for name, limit in limits.items():
            place = (*key, bound, name)
            try:
                metric = lane.find_metric(name)
            except KeyError:
                cause = f"{quote(name)} is not a metric of {gate.lane}"
                raise SettingError(place, cause, suggest(name, lane.metrics)) from None
            if metric.is_share and not 0 <= limit <= 1:
                cause = f"{limit:g} is not a rate between 0 and 1"
                raise SettingError(place, cause, "Write 90% as 0.9.")
            if metric.is_opinion and not gate.diagnostic:
                cause = f"{name} is a judge's opinion, which may not be what people would say"
                raise SettingError(
                    place,
                    cause,
                    f"Gate on {name}{CALIBRATED}, or add  diagnostic = true  to this gate.",
                )


def _check(key: tuple[str, ...], name: str, what: str, known: Collection[str]) -> None:
    if name not in known:
        raise SettingError(key, f"{quote(name)} is not {what}", suggest(name, known))
