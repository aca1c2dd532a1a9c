"""The built-in lanes, a workspace's own, and the case fields with every lane's gold."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from typing import Any

from goldcase.core.config.base import SettingError
from goldcase.core.config.lanes import LaneConfig
from goldcase.core.names import fold, listing, quote, suggest
from goldcase.core.results import Row
from goldcase.lanes.answer.lane import AnswerLane
from goldcase.lanes.base import Lane
from goldcase.lanes.declared import DeclaredLane
from goldcase.lanes.gold import GoldField
from goldcase.lanes.labels import LabelsLane
from goldcase.lanes.metrics import Metric, by_name, repeat_metric, repeat_values
from goldcase.lanes.mutation_safety import MutationSafetyLane
from goldcase.lanes.ranking import RankingLane
from goldcase.lanes.relevance import RelevanceLane
from goldcase.lanes.replay import ReplayLane
from goldcase.lanes.retrieval import RetrievalLane
from goldcase.lanes.routing import RoutingLane
from goldcase.lanes.sets import SetsLane
from goldcase.lanes.temporal import TemporalLane
from goldcase.lanes.tool_calls.lane import ToolCallsLane
from goldcase_schemas.fields import CASE_FIELDS, COMMON_FIELDS, Field, is_gold

Lanes = Mapping[str, Lane[Any]]

_BUILT_IN: tuple[Lane[Any], ...] = (
    RoutingLane(),
    RetrievalLane(),
    RankingLane(),
    TemporalLane(),
    MutationSafetyLane(),
    LabelsLane(),
    SetsLane(),
    ReplayLane(),
    AnswerLane(),
    ToolCallsLane(),
    RelevanceLane(),
)
LANES: Lanes = {lane.name: lane for lane in _BUILT_IN}
# The lane of a case that names none. It is never ready.
UNASSIGNED = DeclaredLane().changed(
    name="unassigned", requires=("claim_scope",), is_always_listed=False
)
CALIBRATED = "_calibrated"  # the ending of a judge's second metric
_SCALES = ("pass_fail", "0_to_1", "any")  # of graders; each includes those before it
LANES_OF_SCOPE = {
    scope: [lane.name for lane in _BUILT_IN if lane.claim_scope == scope]
    for scope in CASE_FIELDS["claim_scope"].choices
}
ALTERNATIVES = {path: other for lane in _BUILT_IN for path, other in lane.alternatives.items()}

# These keys of `expected` have their shape in every case, whatever its lanes.
BUILT_IN_GOLD = {
    field.name: field for lane in _BUILT_IN if not lane.has_own_gold for field in lane.gold
}
FIELDS: dict[str, Field] = {
    field.name: field
    for parent in CASE_FIELDS.values()
    for field in (parent, *(BUILT_IN_GOLD.values() if parent.name == "expected" else ()))
}
ANY_FIELDS = COMMON_FIELDS | FIELDS
DOCUMENTED_FIELDS = FIELDS | {field.name: field for lane in _BUILT_IN for field in lane.gold}


def workspace_lanes(tables: Mapping[str, LaneConfig]) -> dict[str, Lane[Any]]:
    """Return the built-in lanes and those of `[lanes]`, or raise SettingError."""
    lanes = dict(LANES)
    for name, table in tables.items():
        is_new = bool(table.like or table.gold)
        if is_new and fold(name) in (*LANES, UNASSIGNED.name):
            raise SettingError(("lanes", name), "this lane is built in", "Give yours another name.")
        if not (is_new or name in LANES):
            fix = (
                'Declare it, as in  gold = { answer = "text" }, or name a built-in lane with  like'
            )
            raise SettingError(("lanes", name), "it must say what its gold is", fix)
        lane = _declared(name, table) if table.gold else _copy_of_built_in(name, table)
        for key in table.options.keys() - set(lane.options):
            takers = listing(other.name for other in _BUILT_IN if key in other.options)
            raise SettingError(
                ("lanes", name, key), f"it is an option of the lane {takers}", "Remove it."
            )
        lanes[name] = lane.changed(**table.options, owner=table.owner, guidelines=table.guidelines)
    return lanes


def own_gold(lanes: Iterable[Lane[Any]]) -> list[GoldField]:
    """Return the gold fields of these lanes whose shape holds only in their own cases."""
    return [
        spec for lane in lanes for spec in lane.gold if BUILT_IN_GOLD.get(spec.name) is not spec
    ]


def required_gold(lanes: Iterable[Lane[Any]]) -> list[str]:
    return list(dict.fromkeys(path for lane in lanes for path in lane.requires if is_gold(path)))


def with_metrics(lane: Lane[Any], metrics: Iterable[Metric]) -> Lane[Any]:
    """Return the lane with its graders' metrics, which go before `stability`."""
    own = (metric for metric in lane.metrics.values() if not metric.is_shared)
    return lane.changed(metrics=by_name(*own, *metrics))


def grader_metrics(grader: Row) -> list[Metric]:
    """Return the metrics of a grader as a run records it. `scale` says which values it gave."""
    raw = _grader_metric(grader)
    calibrated = replace(
        raw,
        name=raw.name + CALIBRATED,
        kind="mean",
        over="all cases, as people would rate them",
        decides=False,
        is_opinion=False,
        is_optional=True,
        calibrates=raw.name,
    )
    return [raw, calibrated] if grader["judge"] else [raw]


def _grader_metric(grader: Row) -> Metric:
    is_rate = grader["scale"] == "pass_fail"
    return Metric(
        grader["name"],
        "rate" if is_rate else "mean",
        "all cases, by an uncalibrated judge" if grader["judge"] else "all cases",
        "the grader's value",
        lower_is_better=grader["better"] == "lower",
        decides=is_rate,
        is_graded=True,
        is_opinion=grader["judge"],
        is_unbounded=grader["scale"] == "any",
    )


def lane_like(row: Row) -> Lane[Any]:
    """Return the lane, without its graders, that a row's `lane_like` names."""
    return LANES.get(row["lane_like"], UNASSIGNED)


def lane_in_comparison(before: Row, after: Row, row: Row) -> Lane[Any]:
    """Return a row's lane in the later run, with each grader on a scale that fits both runs."""
    return _lane_in_run(
        _on_common_scales(before["graders"], after["graders"]),
        after["repeats"],
        row["lane"],
        row["lane_like"],
    )


@cache
def _on_common_scales(before: str, after: str) -> str:
    earlier = {grader["name"]: grader["scale"] for grader in json.loads(before)}
    graders = json.loads(after)
    for grader in graders:
        grader["scale"] = max(
            grader["scale"], earlier.get(grader["name"], _SCALES[0]), key=_SCALES.index
        )
    return json.dumps(graders)


def lane_in_run(run: Row, row: Row) -> Lane[Any]:
    """Return the lane of a row of scores or a group, with the metrics that it had in its run."""
    return _lane_in_run(run["graders"], run["repeats"], row["lane"], row["lane_like"])


@cache
def _lane_in_run(graders: str, repeats: int, name: str, like: str) -> Lane[Any]:
    lane = lane_like({"lane_like": like})
    own = (grader for grader in json.loads(graders) if name in grader["lanes"])
    lane = with_metrics(
        lane,
        (
            metric
            for row in own
            if row["name"] not in lane.metrics
            for metric in grader_metrics(row)
        ),
    )
    of_repeats = filter(None, map(repeat_metric, repeat_values(0, repeats, repeats)))
    added = {
        # Being right every time can fall while the mean holds, so it alone gets a test.
        metric.name: replace(metric, is_derived=repeats == 1 or metric.name != f"pass^{repeats}")
        for metric in of_repeats
    }
    return lane.changed(metrics={**lane.metrics, **added})


def _copy_of_built_in(name: str, table: LaneConfig) -> Lane[Any]:
    if table.like and table.like not in LANES:
        cause = f"{quote(table.like)} is not a built-in lane"
        raise SettingError(("lanes", name, "like"), cause, suggest(str(table.like), LANES))
    model = LANES[table.like or name]
    return model.changed(
        name=name,
        question=table.question or model.question,
        instruction=table.instruction or model.instruction,
        requires=tuple(dict.fromkeys([*model.requires, *table.requires])),
        is_always_listed=model.is_always_listed or bool(table.like),
    )


def _declared(name: str, table: LaneConfig) -> Lane[Any]:
    lane = DeclaredLane.of(name, table)
    for key, field in zip(lane.keys, lane.gold, strict=True):
        built_in = BUILT_IN_GOLD.get(field.name)
        if built_in and built_in.shape not in ("any", field.shape):
            cause = f"{field.name} is gold of a built-in lane, where it has another shape"
            raise SettingError(("lanes", name, "gold", key), cause, "Give your key another name.")
    return lane
