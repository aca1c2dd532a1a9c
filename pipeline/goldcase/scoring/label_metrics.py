"""Figures that pool the cases' tallies: each label's precision, recall and F1, and macro-F1."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from goldcase.core import statistics
from goldcase.core.results import Row, Rows
from goldcase.lanes.labels import TALLIED_FIELDS, label_name
from goldcase.lanes.metrics import Metric
from goldcase.scoring.intervals import Estimate, Family, share_estimate

_COUNTS = ("tp", "fp", "fn")
_TP, _FP, _FN = map(pl.col, _COUNTS)
_TRIALS = {"precision": ("tp", "fp"), "recall": ("tp", "fn"), "f1": _COUNTS}
_MEASURES = {
    "precision": (_TP / (_TP + _FP)).fill_nan(0),
    "recall": (_TP / (_TP + _FN)).fill_nan(0),
    "f1": (2 * _TP / (2 * _TP + _FP + _FN)).fill_nan(0),
}


@dataclass(frozen=True)
class LabelCounts:
    """The cases whose gold has one field, and those of them for which the scorer reports it."""

    field: str
    cases: int
    known: Rows

    @classmethod
    def of(cls, scores: Rows, field: str | None = None) -> "LabelCounts":
        has_labels = any(TALLIED_FIELDS["labels"] in row["metrics"] for row in scores)
        field = field or ("labels" if has_labels else "class")
        rows = [row for row in scores if TALLIED_FIELDS[field] in row["metrics"]]
        return cls(
            field,
            len(rows),
            [row for row in rows if row["metrics"][TALLIED_FIELDS[field]] is not None],
        )

    def tallies(self) -> Iterator[tuple[str, Row]]:
        for row in self.known:
            yield from (
                (row["family_id"], tally)
                for tally in row["tallies"]
                if tally["field"] == self.field
            )

    def counts(self) -> pl.DataFrame:
        """Return the true positives, false positives and false negatives by family and label."""
        rows = [
            (family, label, *(tally["share"] * (count == name) for name in _COUNTS))
            for family, tally in self.tallies()
            for label, count in _outcomes(tally)
        ]
        schema = {"family_id": pl.String, "label": pl.String} | dict.fromkeys(_COUNTS, pl.Float64)
        frame = pl.DataFrame(rows, pl.Schema(schema), orient="row")
        return frame.group_by("family_id", "label", maintain_order=True).sum()

    def per_label(self) -> pl.DataFrame:
        sums = self.counts().group_by("label").agg(pl.col(_COUNTS).sum().round(10))
        return sums.with_columns(**_MEASURES).sort("label")

    def value(self, metric: Metric) -> float | None:
        """Return the metric's value, or None for a label that neither gold nor answers have."""
        labels = self.per_label()
        if metric.label:
            own = labels.filter(label=label_name(metric.label))
            return next(iter(own[metric.name.split(":")[0]]), None)
        return float(labels["f1"].sum()) / max(labels.height, 1) if self.known else None

    def label_estimates(self, measure: str) -> dict[str, Estimate]:
        """Estimate each label's precision or recall as a rate, or its F1 as 2J / (1 + J).

        J is the rate TP / (TP + FP + FN), which is Jaccard's index.
        """
        trials: dict[str, dict[str, Family]] = defaultdict(dict)
        for family, tally in self.tallies():
            for label, count in _outcomes(tally):
                if count in _TRIALS[measure]:
                    cases, hits = trials[label].get(family, (0.0, 0.0))
                    share = tally["share"]
                    trials[label][family] = Family(cases + share, hits + share * (count == "tp"))
        rates = {label: share_estimate(families) for label, families in trials.items()}
        return {label: _f1_of(rate) for label, rate in rates.items()} if measure == "f1" else rates


def pool_for(metric: Metric, scores: Rows) -> LabelCounts:
    """Return the counts of labels, or of classes, that a pooled metric is computed from."""
    pools = [LabelCounts.of(scores), LabelCounts.of(scores, "class")] if metric.label else []
    return next((pool for pool in pools if pool.value(metric) is not None), LabelCounts.of(scores))


def label_rows(scores: Rows) -> Rows:
    return [
        {"field": field} | row
        for field in TALLIED_FIELDS
        for row in LabelCounts.of(scores, field).per_label().iter_rows(named=True)
    ]


def confusion_rows(scores: Rows) -> Rows:
    """Return how many cases have each pair of gold and answered class, which may be None."""
    cells: dict[tuple[str, str | None], float] = {}
    for _, tally in LabelCounts.of(scores, "class").tallies():
        cell = tally["gold"], tally["answer"]
        cells[cell] = cells.get(cell, 0) + tally["share"]
    ordered = sorted(cells, key=lambda cell: (cell[0], cell[1] is None, cell[1]))
    return [
        {"gold": cell[0], "answer": cell[1], "cases": round(cells[cell], 10)} for cell in ordered
    ]


def mistakes(row: Row, field: str) -> float | None:
    """Return one case's false positives and false negatives."""
    if row["metrics"].get(TALLIED_FIELDS[field]) is None:
        return None
    wrong = (
        tally
        for tally in row["tallies"]
        if tally["field"] == field and tally["gold"] != tally["answer"]
    )
    return float(sum(tally["share"] for tally in wrong))


def swap_test(before: LabelCounts, after: LabelCounts) -> float:
    """Return how often swapping the sides within families moves macro-F1 as far (Yeh 2000)."""
    counts = pl.concat(
        pool.counts().with_columns(is_after=pool is after) for pool in (before, after)
    )
    differing = counts.filter(~pl.struct(pl.exclude("is_after")).is_duplicated())
    changed = differing["family_id"].unique().sort()
    if changed.is_empty():
        return 1.0
    numbers = changed.to_frame().with_columns(family=pl.int_range(pl.len()))
    moving = counts.join(numbers, on="family_id").drop("family_id")
    fixed = counts.join(numbers, on="family_id", how="anti").drop("family_id")
    fixed = fixed.group_by("label", "is_after").sum()

    def moves(swaps: pl.DataFrame) -> pl.Series:
        swapped = swaps.join(moving, on="family").with_columns(
            pl.col("is_after") ^ pl.col("swapped")
        )
        rest = swaps.select("resample").unique().join(fixed, how="cross")
        sides = _macro_f1(pl.concat([rest, swapped.select(rest.columns)]), "resample", "is_after")
        signed = pl.when("is_after").then("f1").otherwise(-pl.col("f1"))
        return sides.group_by("resample").agg(move=signed.sum().abs())["move"]

    observed = moves(numbers.select("family", resample=0, swapped=False)).item()
    found = pl.concat(map(moves, statistics.swaps(changed.len(), moving.height + fixed.height)))
    itself = not statistics.can_list_swaps(changed.len())
    return (int((found >= observed - 1e-9).sum()) + itself) / (found.len() + itself)


def _outcomes(tally: Row) -> list[tuple[str, str]]:
    gold, answer = tally["gold"], tally["answer"]
    outcomes = [(gold, "tp")] if gold == answer else [(gold, "fn"), (answer, "fp")]
    return [(label, count) for label, count in outcomes if label is not None]


def _f1_of(rate: Estimate) -> Estimate:
    def f1(jaccard: float) -> float:
        return 2 * jaccard / (1 + jaccard)

    influence = {
        family: f1(rate.value) - f1(rate.value - pull) for family, pull in rate.influence.items()
    }
    slope = 2 / (1 + rate.value) ** 2
    return Estimate(
        f1(rate.value), f1(rate.low), f1(rate.high), influence, slope**2 * rate.imagined
    )


def _macro_f1(counts: pl.DataFrame, *keys: str) -> pl.DataFrame:
    sums = counts.group_by(*keys, "label", maintain_order=True).agg(pl.col(_COUNTS).sum())
    return sums.group_by(keys, maintain_order=True).agg(f1=_MEASURES["f1"].mean())
