"""The page of a comparison."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

import htpy as h

from goldcase.core.names import counted
from goldcase.core.results import Comparison, Row, by
from goldcase.lanes.base import Lane
from goldcase.report import comparison, evidence, scores
from goldcase.report.calibration import calibration_sections
from goldcase.report.figures import cut, percent
from goldcase.report.html import charts
from goldcase.report.html.case_list import Block, Entry, block, case_list, mark
from goldcase.report.html.document import Section, document
from goldcase.report.html.parts import ROWS_SHOWN, badge, elements, facts, grid, note, text
from goldcase.report.html.run import IN_JSON, first_screen, metric_name

_TOKEN = re.compile(r"[A-Za-z0-9_]+|.", re.DOTALL)
_SIDES = ("before", "after")
_COLUMNS = ("metric", *_SIDES, "change", "cases", "p", "verdict", "change and its interval")


def comparison_html(result: Comparison) -> str:
    before, after = (side.run["scorer"] for side in (result.before, result.after))
    about = (line.split(maxsplit=1) for line in comparison.heading_lines(result))
    first = first_screen(
        _standing(result),
        comparison.outcome(result),
        [*comparison.unfair_baseline(result), *_headline(result)],
        [*comparison.slice_sentences(result), *comparison.holdout_lines(result)],
        evidence.of_comparison(result),
    )
    sections = [
        Section("warnings", "Warnings", elements([result.warnings], IN_JSON)),
        Section("metrics", "Metrics", [list(_group(result, group)) for group in result.groups]),
        Section("cases", "Changed cases", bool(result.changed) and _changed(result)),
        Section("checks", "Contract and gates", elements(comparison.checks(result), IN_JSON)),
    ]
    return document(f"From {before} to {after}", facts((a, b) for a, b in about), first, sections)


def _standing(result: Comparison) -> str:
    """Return the comparison's badge. A pass that leaves a drop or a case open is inconclusive."""
    if not result.passed:
        return "failed"
    is_open = result.regressions or result.inconclusive or result.unmatched or result.worse_slices
    return "inconclusive" if is_open else "passed"


def _headline(result: Comparison) -> list[str]:
    paired = counted(result.paired, "paired case")
    if not result.changed:
        moved = [
            change
            for group in result.groups
            for change in comparison.moved_measurements(
                comparison.lanes_of(result)[group["lane"]], scores.in_group(result.metrics, group)
            )
        ]
        if moved:
            return [f"0 of {paired} got a better or worse answer.", f"But {', '.join(moved)}."]
        return [f"0 of {paired} changed."]
    verdicts = {row["verdict"] for row in result.metrics}
    words = (
        lane.word_for(word)
        for lane in comparison.lanes_of(result).values()
        for word in ("better", "worse")
    )
    sure = [word for word in dict.fromkeys(words) if word in verdicts]
    finding = f"Some metrics are {' and some '.join(sure)}, beyond chance."
    changed = f"{len(result.changed):,} of {paired} changed."
    return [changed, finding if sure else "No difference is beyond chance."]


def _group(result: Comparison, group: Row) -> Iterator[h.Node]:
    lane, rows = comparison.lanes_of(result)[group["lane"]], scores.in_group(result.metrics, group)
    slices = comparison.measured(scores.in_group(result.slices or result.worse_slices, group))
    # All shares have one scale, so that their changes can be compared by eye.
    shares = [row for row in (*rows, *slices) if lane.metrics[row["metric"]].is_from_0_to_1]
    reach = max(map(_reach, shares), default=0.0)
    yield elements([scores.group_heading(group)])
    yield grid(
        _COLUMNS, [_metric(lane, row, reach) for row in comparison.measured(rows)], _COLUMNS[1:6]
    )
    yield note(
        "Under a figure stands its 95% interval, or for a mean or a count its "
        "cases. The tick is no change. ",
        comparison.not_measured(rows),
    )
    changes = calibration_sections(scores.in_group(result.calibration, group), is_change=True)
    yield elements(changes, IN_JSON)
    for column, own in by(slices, "by").items():
        yield h.h3[text(f"By {column}" if result.slices else f"Worse by {column}")]
        yield grid(_COLUMNS, [_metric(lane, row, reach) for row in own[:ROWS_SHOWN]], _COLUMNS[1:6])
        yield len(own) > ROWS_SHOWN and note(
            f"The first {ROWS_SHOWN} of {len(own):,} rows; --format json has all."
        )


def _reach(row: Row) -> float:
    return max(abs(row[key] or 0.0) for key in ("delta", "ci_low", "ci_high"))


def _metric(lane: Lane[Any], row: Row, reach: float) -> list[h.Node]:
    metric = lane.metrics[row["metric"]]
    cells = comparison.metric_cells(row)
    better, worse = (f"{row[side]:,} {lane.word_for(side)}" for side in ("better", "worse"))
    spread = comparison.interval_text(row)
    scale = reach if metric.is_from_0_to_1 else _reach(row)
    return [
        [text(row["slice"], 60), h.small[metric.name]] if "slice" in row else metric_name(metric),
        *([cells[side], h.small[_basis(row, side)]] for side in _SIDES),
        [cells["delta"], spread and h.small[spread]],
        [f"{better}, {worse}", h.small[f"{row['unchanged']:,} unchanged"]],
        [cells["p"], cells["p"] != cells["p adj."] and h.small[f"adjusted {cells['p adj.']}"]],
        badge(row["verdict"]),
        row["delta"] is not None
        and charts.difference(row["delta"], row["ci_low"], row["ci_high"], scale),
    ]


def _basis(row: Row, side: str) -> str:
    if row["kind"] == "rate" and row[f"{side}_ci_low"] is not None:
        return f"{percent(row[f'{side}_ci_low'])} to {percent(row[f'{side}_ci_high'])}"
    return f"of {counted(row[f'{side}_denominator'], 'case')}"


def _changed(result: Comparison) -> h.Node:
    shown = [case for case in result.changed if case["split"] != "holdout"]
    held = Counter(case["change"] for case in result.changed if case["split"] == "holdout")
    lanes = comparison.lanes_of(result)
    entries = (_entry(place, case, lanes[case["lane"]]) for place, case in enumerate(shown))
    rest = f"goldcase compare {result.before.run_id} {result.after.run_id} --format json"
    counts = ", ".join(f"{count:,} {change}" for change, count in held.items())
    return [
        counts and note(f"In the holdout: {counts}. Their answers would give their gold away."),
        bool(shown) and case_list(entries, len(shown), "the worst changes first", rest),
    ]


def _entry(place: int, case: Row, lane: Lane[Any]) -> Entry:
    asked = case["input"] or ""
    change = lane.word_for(case["change"])
    facts = {"Input": asked, "Gold": case["gold"], "Moved": ", ".join(case["metrics"])}
    story = [block("paragraph", value, label=name) for name, value in facts.items() if value]
    story.append(
        {
            "type": "pair",
            "sides": [
                list(_side(name, case[name], case[other]["answer"]))
                for name, other in (_SIDES, _SIDES[::-1])
            ],
        }
    )
    marks = [block("small", cut(case["lane"], 60)), mark(change)]
    return Entry(
        place, case["case_id"], asked, marks, [{"lane": case["lane"], "change": change}], story
    )


def _side(name: str, side: Row, other_answer: str | None) -> Iterator[Block]:
    yield block("heading", name.capitalize(), badge=mark(side["verdict"]))
    remarks = json.loads(side["explanation"] or "{}")
    if side["ranking"]:
        yield {"type": "ranking", "candidates": list(map(_candidate, side["ranking"]))}
        if rest := side["ranked"] - len(side["ranking"]):
            yield block("note", f"And {rest:,} more.")
        refs = {candidate["candidate_ref"] for candidate in side["ranking"]}
        remarks = side["remarks"] | {key: said for key, said in remarks.items() if key not in refs}
    else:
        yield (
            _marked(side["answer"], other_answer)
            if side["answer"] and other_answer
            else block("paragraph", side["answer"] or side["detail"])
        )
    if remarks:
        yield block("note", _said(remarks))
    if side["repeats_differ"]:
        yield block("note", "Its repeats differ; this is the first.")


def _marked(answer: str, other: str) -> Block:
    """Return an answer in pieces, of which every second one is not in the other answer."""
    own, others = (_TOKEN.findall(text(whole)) for whole in (answer, other))
    pieces, end = [], 0
    for start, _, size in SequenceMatcher(None, own, others, autojunk=False).get_matching_blocks():
        pieces += ["".join(own[end:start]), "".join(own[start : start + size])]
        end = start + size
    return {"type": "marked", "pieces": ["", *pieces]}


def _candidate(candidate: Row) -> Row:
    return {
        "place": candidate["place"],
        "ref": text(candidate["candidate_ref"], 120),
        "level": text(candidate["match_level"], 40),
        "isGold": candidate["is_gold"],
        "note": _said(candidate["explanation"]),
    }


def _said(explanation: dict[str, Any]) -> str:
    parts = (
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in explanation.items()
    )
    return text("; ".join(parts))
