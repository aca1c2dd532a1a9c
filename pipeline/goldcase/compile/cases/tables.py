"""Turn the frames of cases into the tables of a build, without the values that are withheld."""

import polars as pl

from goldcase.compile.cases.frames import CaseFrames, withholds
from goldcase.compile.cases.reasons import owes_a_note
from goldcase.compile.cases.stage import LabelledCases
from goldcase.lanes.registry import UNASSIGNED, Lanes
from goldcase_schemas.fields import GOLD_FIELDS, INPUT_FIELDS
from goldcase_schemas.tables import dtypes, frame_of

_INDEX = pl.col("index")


def case_tables(
    labelled: LabelledCases, cases: pl.DataFrame, lanes: Lanes
) -> dict[str, pl.DataFrame | pl.LazyFrame]:
    """Return the tables of cases. `cases` is their frame with families and splits."""
    frames, ids = labelled.frames, cases["index", "case_id"]
    used = set(cases["lanes"].explode(empty_as_null=False).unique())
    listed = (
        (lane.name, position, list(lane.requires), lane.owner)
        for position, lane in enumerate([*lanes.values(), UNASSIGNED], 1)
        if lane.is_always_listed or lane.name in used
    )
    is_idle_note = (pl.col("field") == "note") & ~(
        pl.col("is_own") | pl.col("is_required") | pl.col("owes_a_note")
    )
    gaps = frames.gaps.join(cases.select("index", "case_id", owes_a_note=owes_a_note()), "index")
    tables: dict[str, pl.DataFrame | pl.LazyFrame] = {
        "cases": _cases(frames, cases),
        "candidates": frames.candidates,
        "missing_fields": gaps.filter(~is_idle_note).sort("index", "field"),
        "overlays": frames.overlays.join(ids.lazy(), "index", maintain_order="left").collect(),
        "judgements": judgement_rows(labelled, cases),
        "approvals": _statements(labelled.approvals, cases).rename(
            {"person": "owner", "made_at": "approved_at"}
        ),
        "privacy_findings": frames.findings.join(ids, "index").sort(
            "index", "field", "path", "kind"
        ),
        "lanes": frame_of("lanes", listed),
    }
    return {table: rows.select(*dtypes(table)) for table, rows in tables.items()}


def failed_checks(cases: pl.DataFrame, known: set[tuple[str, str]]) -> set[tuple[str, str]]:
    """Return the inputs whose privacy check failed, even if the case is mended or gone since."""
    passed = pl.col("privacy_check.passed")
    inputs = cases.select("case_id", "input_sha256", passed, "withheld").drop_nulls()
    mended = inputs.filter(
        passed,
        pl.col("withheld").list.len() == 0,
        pl.col("case_id").is_in([case_id for case_id, _ in known]),
    )
    return (known - set(mended["case_id", "input_sha256"].rows())) | set(
        inputs.filter(~passed)["case_id", "input_sha256"].rows()
    )


def _cases(frames: CaseFrames, cases: pl.DataFrame) -> pl.LazyFrame:
    undecided = frames.gaps.filter(
        pl.col("kind").is_in(["invalid", "placeholder"]), field="adjudication.labeller_kind"
    )
    kind = pl.coalesce(
        "adjudication.labeller_kind",
        pl.when(~_INDEX.is_in(undecided["index"].implode())).then(pl.lit("human")),
    )
    hidden = set(cases["withheld"].explode(empty_as_null=False).unique()) - {"case_id", "lanes"}
    rows = cases.with_columns(
        adjudication=pl.when("has_adjudication").then(
            pl.struct(status="adjudication.status", owner="adjudication.owner", labeller_kind=kind)
        ),
        privacy_check=pl.when("has_privacy_check").then(pl.struct(passed="privacy_check.passed")),
    )
    whole = pl.concat([rows.lazy(), frames.snapshots.drop("index")], how="horizontal")
    # A hash would let a guess at the withheld value be confirmed.
    covers = {name: [name] for name in hidden & dtypes("cases").keys()} | {
        "snapshot_sha256": ["candidate_snapshot"],
        "input_sha256": [*INPUT_FIELDS],
        "case_sha256": [*INPUT_FIELDS, *GOLD_FIELDS],
    }
    return whole.with_columns(
        pl.when(~withholds(*names)).then(name)
        for name, names in covers.items()
        if hidden.intersection(names)
    )


def _statements(statements: pl.DataFrame, cases: pl.DataFrame) -> pl.DataFrame:
    about = cases.select(
        case="index",
        hides_input=withholds(*INPUT_FIELDS),
        is_shown=pl.col("privacy_check.passed").fill_null(True),
    )
    rows = statements.join(about, "case").sort("case", "index")
    return rows.with_columns(pl.when(~pl.col("hides_input")).then("input_sha256"))


def judgement_rows(labelled: LabelledCases, cases: pl.DataFrame) -> pl.DataFrame:
    answers = labelled.answers.group_by("index").agg(
        answers=pl.struct(field="shown_field", value="shown")
    )
    rows = _statements(labelled.judgements, cases).join(
        answers, "index", "left", maintain_order="left"
    )
    return rows.with_columns(
        answers=pl.when("is_shown").then("answers").otherwise(pl.col("answers").list.head(0)),
        note=pl.when("is_shown").then("shown_note"),
        labeller="person",
        labelled_at="made_at",
    )
