"""Match a build's ratings to the outputs of a run, and say which cases are in the random sample."""

import json
from collections.abc import Collection, Iterator
from statistics import fmean
from typing import NamedTuple

from goldcase.core.canonical import sha256
from goldcase.core.names import listing
from goldcase.core.outputs import hashes_of
from goldcase.core.person_names import first_spellings
from goldcase.core.results import Row, Rows, by
from goldcase.lanes.registry import Lanes
from goldcase.store.builds import Build

RATINGS = (
    "ratings"  # the key of a row of scores that has a `Rated` for each judge. It is not stored
)


class Rated(NamedTuple):
    is_sampled: bool
    values: list[float]  # each person's latest rating of this output

    @property
    def mean(self) -> float | None:
        return fmean(self.values) if self.values else None


def lot_of(seed: int, family_id: str) -> float:
    """Return a number from 0 to under 1. A sample is the families whose lots are the lowest."""
    return int(sha256(f"rating:{seed}:{family_id}")[:12], 16) / 16**12


class JudgeRatings:
    """The ratings for one judge."""

    def __init__(self, rows: Rows) -> None:
        self.drawn = [(row["seed"], row["share"]) for row in rows if row["case_id"] is None]
        self._listed = {row["case_id"] for row in rows if row["is_random"]}
        counted_rows = [row for row in rows if row["is_counted"]]
        self._by_case = by(counted_rows, "case_id")
        self._people = first_spellings(dict.fromkeys(row["labeller"] for row in counted_rows))

    def is_sampled(self, score: Row) -> bool:
        """Return whether a case is in a sample. A new case joins one that was drawn by its lot."""
        family = score["family_id"]
        return score["case_id"] in self._listed or any(
            lot_of(seed, family) <= share for seed, share in self.drawn
        )

    def values(self, score: Row, keys: Collection[str]) -> list[float]:
        if score["error"] or not (rows := self._by_case.get(score["case_id"])):
            return []
        hashes = hashes_of(json.loads(score["prediction"]), keys)
        latest = {
            self._people[row["labeller"]]: row["value"]
            for row in rows
            if row["prediction_sha256"] in hashes
            and row["input_sha256"] in (None, score["input_sha256"])
        }
        return list(latest.values())


class Ratings:
    """All of a build's ratings, by the name of their judge."""

    def __init__(self, build: Build, lanes: Lanes) -> None:
        rows = by(build.read("ratings").to_dicts(), "grader")
        self.of_judge, self._lanes = {name: JudgeRatings(own) for name, own in rows.items()}, lanes

    def attach(self, scores: Rows) -> Rows:
        """Return the rows of `scores`, with what people said of each output that a judge graded."""
        return [row | {RATINGS: self._of(row)} for row in scores] if self.of_judge else scores

    def keys_of(self, score: Row) -> Collection[str]:
        return self._lanes[score["lane"]].keys if score["lane"] in self._lanes else ()

    def warnings(self, judges: Collection[str]) -> Iterator[str]:
        if unknown := [name for name in self.of_judge if name not in judges]:
            yield (
                f"the ratings for {listing(unknown)} are not used, since no grader "
                "of that name has  judge = true"
            )

    def _of(self, score: Row) -> dict[str, Rated]:
        found = (
            (name, Rated(judge.is_sampled(score), judge.values(score, self.keys_of(score))))
            for name, judge in self.of_judge.items()
            if name in score["metrics"]
        )
        return {name: rated for name, rated in found if any(rated)}
