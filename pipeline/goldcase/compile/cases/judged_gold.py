"""Give cases the gold that their judgements chose, and check that gold as a catalog's is."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from goldcase.compile.cases import normalise
from goldcase.compile.cases.adjudication import Adjudicated
from goldcase.compile.cases.batches import INDEX, Frames, as_frames
from goldcase.compile.cases.frames import CaseFrames, is_gold_field
from goldcase.compile.cases.normalise import GOLD_COLUMNS, detail_rows, gold_cells
from goldcase.compile.cases.privacy import scan_cases
from goldcase.compile.cases.rows import CaseRow
from goldcase.compile.cases.statements import answer_cells
from goldcase.compile.cases.validation import Case, validate_gold
from goldcase.compile.cases.values import typed_gold
from goldcase.core.pools.pool import Pool
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.results import Row
from goldcase.lanes.registry import UNASSIGNED, Lanes, own_gold
from goldcase.read.files import RawFile
from goldcase.read.reader import BATCH_RECORDS
from goldcase_schemas.fields import GOLD_FIELDS

_READ = """index source case_id typed_id lanes refs given_gold input_sha256 withheld disputed
privacy_check.passed""".split()


def typed_answers(
    judgements: pl.DataFrame, answers: pl.DataFrame, lanes: Lanes, scanner: Scanner
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the answers in the shapes that their cases' lanes declare, and the invalid records."""
    declared = [(name, spec.name) for name, lane in lanes.items() for spec in own_gold([lane])]
    of_lanes = pl.DataFrame(declared, dict.fromkeys(("lanes", "field"), pl.String), orient="row")
    placed = (
        judgements["index", "lanes"].explode("lanes", empty_as_null=False).join(of_lanes, "lanes")
    )
    given = placed.join(answers["index", "field", "value"], ["index", "field"])
    key, typed = ["lanes", "field", "value"], list[tuple[str | None, ...]]()
    for lane, path, text in given[key].unique().iter_rows():
        spec = next(spec for spec in lanes[lane].gold if spec.name == path)
        try:
            cells = answer_cells(path, typed_gold(spec, json.loads(text)), scanner)
            typed.append((lane, path, text, *cells, None))
        except ValueError as error:
            typed.append((lane, path, text, None, None, None, scanner.masked(f"{path}: {error}")))
    columns = dict.fromkeys((*key, "typed", "compared", "shown", "detail"), pl.String)
    given = given.join(pl.DataFrame(typed, columns, orient="row"), key).sort(
        "index", "field", "lanes"
    )
    invalid = given.drop_nulls("detail").unique("index", keep="first")
    valid = given.unique(["index", "field"], keep="last").select(
        "index", "field", "compared", "shown", value="typed"
    )
    return answers.update(valid, on=["index", "field"]), invalid.select(
        "index", "detail", reason=pl.lit("invalid_value")
    )


def with_judged_gold(
    frames: CaseFrames, decided: Adjudicated, checker: "GoldChecker", pool: Pool
) -> CaseFrames:
    """Return the cases with the gold, status and flags that their judgements decided."""
    decisions = decided.decisions
    frames = frames.updated(decisions.drop("status", "labeller_kind"))
    for name in ("status", "labeller_kind"):
        frames = frames.with_field(f"adjudication.{name}", decisions.select("index", value=name))
    # Where the catalog has the same answer, its spelling stands, and with it the case's hash.
    news = decided.answers.rename({"case": "index"}).join(
        frames.gold, ["index", "field", "value"], "anti", maintain_order="left"
    )
    changes = news.group_by("index").agg("field", "value")
    changed = frames.cases.select(_READ).join(changes, "index", maintain_order="left")
    batches = list(pool.map(checker, changed.iter_slices(BATCH_RECORDS)))
    if not batches:
        return frames
    new = {name: pl.concat(batch[name] for batch in batches) for name in batches[0]}
    is_replaced = pl.col("index").is_in(changed["index"].implode()) & is_gold_field()
    details: dict[str, Any] = {
        name: pl.concat(
            [getattr(frames, name).filter(~is_replaced), new[name].filter(is_gold_field())]
        )
        for name in ("gold", "gaps", "findings")
    }
    return replace(frames.updated(new["cases"]), **details)


@dataclass(frozen=True)
class GoldChecker:
    """The function from cases with new answers to the frames that depend on their gold."""

    scanner: Scanner
    lanes: Lanes
    files: Mapping[str, RawFile]  # any one of each source

    def __call__(self, batch: pl.DataFrame) -> Frames:
        rows = {row["index"]: row for row in batch.iter_rows(named=True)}
        cases = {index: self._case(row) for index, row in rows.items()}
        scan_cases([(case, rows[index]["typed_id"]) for index, case in cases.items()], self.scanner)
        for index, case in cases.items():
            case.withheld |= set(rows[index]["withheld"]).difference(GOLD_FIELDS)
        tuples = detail_rows(cases, {index: row["disputed"] for index, row in rows.items()})
        tuples["cases"] = (
            (index, *gold_cells(case, rows[index]["input_sha256"])) for index, case in cases.items()
        )
        return as_frames({**normalise.SCHEMAS, "cases": INDEX | GOLD_COLUMNS}, tuples)

    def _case(self, row: Row) -> Case:
        gold, empty_cells = json.loads(row["given_gold"])
        had_keys = isinstance(gold.get("expected"), dict)
        for path, text in zip(row["field"], row["value"], strict=True):
            holder, key = gold, path.removeprefix("expected.")
            if key != path:
                if not isinstance(gold.get("expected"), dict):
                    gold["expected"] = {}
                holder = gold["expected"]
            holder.pop(key, None)
            if text:
                holder[key] = json.loads(text)
        if gold.get("expected") == {} and not had_keys:
            del gold["expected"]
        lanes = [self.lanes.get(name, UNASSIGNED) for name in row["lanes"]]
        mapped = CaseRow(self.files[row["source"]], 0, row["case_id"], gold, empty_cells)
        case = validate_gold(mapped, lanes, row["refs"] or ())
        case.values["privacy_check.passed"] = row["privacy_check.passed"]
        return case
