"""Choose the cases of a build that a run scores."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime, tzinfo
from functools import cached_property
from typing import Any
from zoneinfo import ZoneInfo

import polars as pl

from goldcase.core.names import counted, listing
from goldcase.core.results import Rows
from goldcase.store.builds import Build
from goldcase_schemas.fields import GOLD_FIELDS, INPUT_FIELDS
from goldcase_schemas.lanes import Lane
from goldcase_schemas.vocabulary import SPLITS_OF_CHOICE


@dataclass(frozen=True)
class ReadyCase:
    """A case in one of its lanes. The free-form fields are JSON text, as the build has them."""

    lane: str
    case_id: str
    source: str
    provenance: str
    status: str
    split: str
    family_id: str
    input_sha256: str
    case_sha256: str
    input_text: str | None
    input_clues: str | None
    candidate_snapshot: str | None
    snapshot_status: str | None
    gold_target: str | None
    expected_action: str | None
    expected: str | None
    refs: list[str]
    as_of: datetime | None  # what a source's age is counted to
    lane_like: str
    zone: tzinfo  # of times that are written without one
    k: int  # the places that nDCG looks at
    also_given: Mapping[str, Any] = field(default_factory=dict)  # a corpus, or an answer to judge

    @cached_property
    def gold(self) -> dict[str, Any]:
        return dict(json.loads(self.expected or "{}"))

    @property
    def text(self) -> str:
        return "\n".join(getattr(self, name) or "" for name in (*INPUT_FIELDS, *GOLD_FIELDS))

    def request(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """All that a scorer may see."""
        return {
            "case_id": self.case_id,
            "lane": self.lane,
            "input_text": self.input_text,
            "input_clues": json.loads(self.input_clues or "null"),
            "candidate_snapshot": json.loads(self.candidate_snapshot or "null"),
            "params": params,
            **self.also_given,
        }


@dataclass(frozen=True)
class Selection:
    cases: list[ReadyCase]
    expired: Rows
    nothing_used: int
    held_out: int

    def by_lane(self) -> Counter[str]:
        return Counter(case.lane for case in self.cases)

    def warnings(self) -> Iterator[str]:
        if self.expired:
            yield (
                f"left out {counted(len(self.expired), 'temporal case')} whose valid_until has "
                f"passed: {listing((case['case_id'] for case in self.expired), most=3)}"
            )
        if self.nothing_used:
            yield f"left out {counted(self.nothing_used, 'turn')} in which nothing was used"


def select_cases(
    build: Build, lanes: Sequence[Lane], split: str | None, now: datetime, k: int
) -> Selection:
    refs = build.read("candidates").sort("position").group_by("case_id").agg(refs="candidate_ref")
    window_end = pl.lit(build.manifest.edge("end")).cast(pl.Datetime("us", "UTC"))
    in_lanes = pl.col("lane").is_in([lane.name for lane in lanes])
    of_any_split = (
        build.read("readiness")
        .filter(pl.col("status") != "blocked", in_lanes)
        .select("case_id", "lane", "status")
        .join(build.read("cases"), on="case_id", maintain_order="left")
    )
    is_chosen = pl.col("split").is_in(SPLITS_OF_CHOICE[split])
    held_out = of_any_split.filter(~is_chosen, split="holdout")["case_id"].n_unique()
    ready = (
        of_any_split.filter(is_chosen)
        .join(refs, on="case_id", how="left", maintain_order="left")
        .with_columns(
            pl.col("refs").fill_null([]),
            as_of=pl.coalesce(window_end, "observed_at"),
            lane_like=pl.col("lane").replace({lane.name: lane.like for lane in lanes}),
        )
    )
    can_expire = pl.col("lane").is_in([lane.name for lane in lanes if lane.expires])
    is_expired = can_expire & (pl.col("valid_until") < now)
    zone = ZoneInfo(str(build.manifest.window["timezone"]))
    columns = [at.name for at in fields(ReadyCase) if at.name in ready.columns]
    rows = ready.filter(~is_expired).select(columns).iter_rows(named=True)
    cases = [ReadyCase(**row, zone=zone, k=k) for row in rows]
    # A build of format 2 does not block such a turn.
    kept = [case for case in cases if case.lane_like != "replay" or case.gold["used"]]
    idle = build.read("case_reasons").filter(in_lanes, reason="nothing_used").height
    expired = ready.filter(is_expired)[
        "case_id", "lane", "source", "provenance", "status"
    ].to_dicts()
    return Selection(kept, expired, idle + len(cases) - len(kept), held_out)
