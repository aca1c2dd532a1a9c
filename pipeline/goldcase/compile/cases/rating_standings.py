"""Decide which ratings count, and whether a file of them is still a random sample."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from operator import itemgetter

import polars as pl

from goldcase.core.canonical import sha256
from goldcase.core.config.scoring import GraderConfig
from goldcase.core.names import listing
from goldcase.core.outputs import question_sha256
from goldcase.core.person_names import first_spellings
from goldcase.core.results import Rows, by
from goldcase.read.files import RawFile
from goldcase.store.lock import Bindings


class RatingStandings:
    """What a rating or a sample does not say of itself is bound in the lock when first compiled."""

    def __init__(
        self, cases: pl.DataFrame, graders: Mapping[str, GraderConfig], known: Bindings
    ) -> None:
        self.bindings: Bindings = {}
        self._cases, self._known = cases, known
        self._inputs = dict(cases["case_id", "input_sha256"].iter_rows())
        self._judges = {name: grader for name, grader in graders.items() if grader.judge}

    def set_stale_aside(self, rows: Rows, file: RawFile) -> Iterator[str]:
        """Stop counting the ratings of another input or question, and yield a warning of them."""
        stale = []
        for row in (row for row in rows if row["is_counted"] and row["grader"] in self._judges):
            said = [row[name] for name in ("grader", "labeller", "value", "prediction_sha256")]
            place = row["case_id"], json.dumps([*said, row["rated_at"]], default=str)
            given = self._inputs[row["case_id"]]
            asked = question_sha256(self._judges[row["grader"]])
            row["input_sha256"] = row["input_sha256"] or self._bound(*place, "input_sha256", given)
            if (row["question_sha256"] or self._bound(*place, "content_sha256", asked)) != asked:
                row["is_counted"] = False
                stale.append(row["row"])
        if stale:
            yield f"{file.places(stale)} does not count: its grader has a new question or scale"

    def check_sample(self, rows: Rows, file: RawFile, *, has_rejected: bool) -> Iterator[str]:
        """Keep a file that is no longer a whole random sample from correcting any figure."""
        listed = [row for row in rows if row["case_id"]]
        judged = [row for row in listed if row["grader"] in self._judges]
        judged_ids = {row["case_id"] for row in judged}
        if has_rejected or (judged and any(row["case_id"] not in judged_ids for row in listed)):
            for row in listed:
                row["is_counted"] = False
            yield (
                f"no rating of {file.name} counts, since a part of a random sample is not random. "
                f"Mend its rows that are rejected, or that name none of {listing(self._judges)}"
            )
        for name, own in by(judged, "grader").items():
            sampled = sorted({row["case_id"] for row in own})
            key, now = json.dumps([name, file.name, sampled]), self._hash_of_cases(name)
            if self._bound(sampled[0], key, "content_sha256", now) != now:
                for row in own:
                    row["is_random"] = False
                yield (
                    f"{file.name} is no longer a random sample, since {name} now has other cases. "
                    "Extend it to the new ones, or if cases were only removed, rename the file"
                )

    def _hash_of_cases(self, judge: str) -> str:
        in_lanes = (pl.col("lanes").list.contains(lane) for lane in self._judges[judge].lanes)
        case_ids = self._cases.filter(pl.any_horizontal(in_lanes))["case_id"]
        return sha256(json.dumps(sorted(case_ids)))

    def _bound(self, case_id: str, content: str, field: str, now: str) -> str:
        key = case_id, sha256(content)[:16], field
        return self.bindings.setdefault(key, self._known.get(key, now))


def count_only_the_latest(rows: Rows) -> None:
    """Keep one rating of an output by each person: by time if all have one, else by place."""
    counted = [row for row in rows if row["is_counted"]]
    people = first_spellings(dict.fromkeys(row["labeller"] for row in counted))
    output_of = itemgetter("grader", "case_id", "input_sha256", "prediction_sha256")
    repeats = defaultdict(list)
    for row in counted:
        repeats[people[row["labeller"]], output_of(row)].append(row)
    for own in repeats.values():
        if all(row["rated_at"] for row in own):
            own.sort(key=itemgetter("rated_at"))
        for row in own[:-1]:
            row["is_counted"] = False
