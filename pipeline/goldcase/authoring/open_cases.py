"""Single cases out of the frames, with their gaps, findings, judgements and approvals."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from goldcase.compile.cases.corpus import Corpus
from goldcase.compile.cases.stage import LabelledCases
from goldcase.compile.cases.standings import valid_until_now
from goldcase.compile.cases.statements import SHEET_HASH, Statement
from goldcase.compile.cases.validation import Finding
from goldcase.core.errors import ConfigError
from goldcase.core.names import quote, suggest
from goldcase.core.person_names import is_same_person
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.results import Row, Rows, by
from goldcase.lanes.base import Lane
from goldcase.lanes.registry import ANY_FIELDS, BUILT_IN_GOLD, UNASSIGNED, Lanes, own_gold
from goldcase_schemas.fields import Field


@dataclass(frozen=True)
class Judgement:
    said: Statement
    standing: str
    file: str
    sheet_sha256: str | None

    def is_by(self, person: str, role: str = "labeller") -> bool:
        return self.said.role == role and is_same_person(self.said.person, person)


@dataclass(frozen=True)
class OpenCase:
    """One case as raw/ has it now. `values` is its row of the frame of cases."""

    values: Row
    lanes: list[Lane[Any]]
    gaps: dict[str, Row]  # by dotted field
    gold_fields: set[str]  # those with a valid value
    findings: list[Finding]
    judgements: list[Judgement]
    approvals: Rows

    @property
    def id(self) -> str:
        return str(self.values["case_id"])

    @property
    def place(self) -> str:
        return f"{self.values['file']}:{self.values['row']}"

    @property
    def refs(self) -> list[str]:
        return list(self.values["refs"] or ())

    def json_value(self, name: str) -> Any:
        return json.loads(self.values[name] or "null")

    def field(self, path: str) -> Field | None:
        """Return the field at a dotted path, in the shape that the case's lanes give it."""
        own = (field for field in own_gold(self.lanes) if field.name == path)
        return next(own, ANY_FIELDS.get(path))

    def lacks(self, path: str) -> bool:
        # No gap is recorded for a field whose alternative the case has.
        return path in self.gaps or (path in BUILT_IN_GOLD and path not in self.gold_fields)

    def is_as_seen(self, said: Statement) -> bool:
        """Return whether a judgement is of the case as it is now."""
        expiry = self.values["expiry"]
        has_same_expiry = expiry is None or said.valid_until in (None, expiry)
        return has_same_expiry and said.input_sha256 in (None, self.values["input_sha256"])


@dataclass(frozen=True)
class OpenCases:
    labelled: LabelledCases
    corpora: Sequence[Corpus]
    lanes: Lanes
    scanner: Scanner

    @property
    def frame(self) -> pl.DataFrame:
        return self.labelled.frames.cases

    def named(self, case_ids: Sequence[str]) -> list[OpenCase]:
        """Return the cases with these ids, in their order, or raise ConfigError."""
        known = set(self.frame["case_id"])
        shown = [name if name in known else self.scanner.pseudonym(name) for name in case_ids]
        for name in (name for name in shown if name not in known):
            fix = (
                suggest(name, self.frame["case_id"])
                or "There is none yet; `goldcase add FILE` adds a catalog."
            )
            raise ConfigError(f"there is no case {quote(name)}", fix)
        found = {case.id: case for case in self.where(pl.col("case_id").is_in(shown))}
        return [found[name] for name in dict.fromkeys(shown)]

    def where(self, condition: pl.Expr) -> list[OpenCase]:
        frames = self.labelled.frames
        rows = self.frame.filter(condition).with_columns(expiry=valid_until_now(self.lanes))

        def by_case(details: pl.DataFrame, key: str = "index") -> dict[Any, Rows]:
            return defaultdict(
                list, by(details.filter(pl.col(key).is_in(rows["index"].implode())).to_dicts(), key)
            )

        gaps, gold, findings = map(
            by_case, (frames.gaps, frames.gold.filter("is_valid"), frames.findings)
        )
        answers = self.labelled.answers.group_by("index").agg("field", "value")
        judgements = by_case(
            self.labelled.judgements.join(answers, "index", maintain_order="left"), "case"
        )
        approvals = by_case(self.labelled.approvals, "case")
        return [
            OpenCase(
                row,
                [self.lanes.get(name, UNASSIGNED) for name in row["lanes"]],
                {gap["field"]: gap for gap in gaps[index]},
                {answer["field"] for answer in gold[index]},
                [Finding(*map(found.__getitem__, Finding._fields)) for found in findings[index]],
                list(map(_judgement, judgements[index])),
                approvals[index],
            )
            for index, row in zip(rows["index"], rows.iter_rows(named=True), strict=True)
        ]

    def snapshots(self, cases: Sequence[OpenCase]) -> dict[str, Rows]:
        """Return these cases' candidates, by case id."""
        frames = self.labelled.frames.only([case.values["index"] for case in cases])
        rows = frames.with_snapshots(frames.cases["index", "case_id"]).drop("index")
        return {case_id: json.loads(text or "[]") for case_id, text in rows.iter_rows()}

    def spec_ids(self, case: OpenCase) -> list[str]:
        own = (corpus for corpus in self.corpora if corpus.source == case.values["source"])
        return [spec_id for corpus in own for spec_id in corpus.ids]


def _judgement(row: Row) -> Judgement:
    answers = dict(zip(row["field"], map(json.loads, row["value"]), strict=True))
    said = Statement._make([*(row[name] for name in Statement._fields[:-1]), answers])
    return Judgement(said, row["standing"], row["file"], row[SHEET_HASH])
