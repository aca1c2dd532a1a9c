"""Set a judge beside people: the three figures, their agreement, and where they differ."""

from collections import Counter
from collections.abc import Collection, Mapping

from goldcase.core.config.scoring import GraderConfig
from goldcase.core.results import Row, Rows
from goldcase.scoring.calibration.figures import Sample, rated_in
from goldcase.scoring.calibration.ppi import more_ratings
from goldcase.scoring.metrics import grouped, whole


def calibration_rows(graders: Mapping[str, GraderConfig], scores: Rows) -> Rows:
    """Return a row for each lane, provenance and judge that has a sample or a rating."""
    return [
        group
        | {"grader": name}
        | _figures(Sample.of(name, rows), grader.width)
        | _agreement(name, grader, rows)
        for name, grader in graders.items()
        if grader.judge
        for group, rows in grouped(scores)
        if any(any(rated_in(row, name)) for row in rows)
    ]


def change_row(judge: str, before: Rows, after: Rows, width: float) -> Row:
    return {"grader": judge} | _figures(Sample.of_change(judge, before, after), width)


def _figures(sample: Sample, width: float) -> Row:
    row: Row = {"sampled": sample.size, "lacking": sample.lacking, "raw": sample.raw}
    for name, weight in (("human", 0.0), ("calibrated", None)):
        row[name], (row[f"{name}_ci_low"], row[f"{name}_ci_high"]) = sample.figure(weight)
    found = sample.estimate()
    return row | {
        "weight": found and found.weight,
        "width": width,
        "more_ratings": more_ratings(sample.cases, sample.span, width) if found else None,
    }


def _agreement(judge: str, grader: GraderConfig, scores: Rows) -> Row:
    """Return how the judge agrees with each rating, whether or not it is of a random sample."""
    pairs = [
        (row, row["metrics"][judge], value)
        for row in scores
        if row["metrics"].get(judge) is not None
        for value in rated_in(row, judge).values
    ]
    points = {value for *_, value in pairs}.union(grader.scale or ())
    if all(0 <= point <= 1 for point in points):
        points |= {0.0, 1.0}
    compared = [(row, whole(_nearest(said, points)), whole(value)) for row, said, value in pairs]
    counts = Counter((said, value) for _, said, value in compared)
    return {
        "ratings": len(pairs),
        "kappa": kappa(counts),
        "confusion": [
            {"judge": said, "people": value, "ratings": count}
            for (said, value), count in sorted(counts.items())
        ],
        "differing": [
            {"case_id": row["case_id"], "judge": said, "people": value, "answer": row["answer"]}
            for row, said, value in compared
            if said != value and row["split"] != "holdout"
        ],
    }


def _nearest(value: float, points: Collection[float]) -> float:
    """Return a whole grade as it is, and any other as the nearest value that people could give."""
    return (
        value if value == int(value) else min(sorted(points), key=lambda point: abs(point - value))
    )


def kappa(counts: Mapping[tuple[float, float], int]) -> float | None:
    """Return Cohen's (1960) kappa of a confusion table, or None if chance alone would agree."""
    margins = Counter[float](), Counter[float]()
    for pair, count in counts.items():
        for margin, value in zip(margins, pair, strict=True):
            margin[value] += count
    total = sum(counts.values())
    by_chance = sum(count * margins[1][value] for value, count in margins[0].items())
    agreed = total * sum(count for (one, other), count in counts.items() if one == other)
    return (agreed - by_chance) / (total**2 - by_chance) if total**2 > by_chance else None
