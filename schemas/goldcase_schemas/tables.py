"""A pandera schema for every table of a build."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import polars as pl

from goldcase_schemas import vocabulary as words
from goldcase_schemas.enforce import Check, Column, DataFrameSchema, dtypes_of
from goldcase_schemas.fields import COMMON_FIELDS

INSTANT = pl.Datetime("us", "UTC")
TEXTS = pl.List(pl.String)


def _text(*, nullable: bool = False) -> Column:
    return Column(pl.String, nullable=nullable)


def _optional(dtype: Any = pl.String) -> Column:
    return Column(dtype, nullable=True)


def _one_of(allowed: Iterable[str], *, nullable: bool = False) -> Column:
    return Column(pl.String, Check.isin(list(allowed)), nullable=nullable)


def _choice(field: str) -> Column:
    return _one_of(COMMON_FIELDS[field].choices, nullable=True)


def _sha256(*, nullable: bool = True) -> Column:
    return Column(pl.String, Check.str_matches("^[0-9a-f]{64}$"), nullable=nullable)


def _counts(*names: str) -> dict[str, Column]:
    return {name: Column(pl.Int64, Check.ge(0)) for name in names}


def _typed(dtype: Any, names: str) -> dict[str, Column]:
    return {name: Column(dtype) for name in names.split()}


def _origin() -> dict[str, Column]:
    return {"source": _text(), "file": _text(), "row": Column(pl.Int64, Check.ge(1))}


def _rule(name: str, holds: pl.Expr) -> Check:
    return Check(lambda data: data.lazyframe.select(holds), error=name)


def _table(
    one_row_per: str, columns: dict[str, Column], key: Sequence[str] = (), *rules: Check
) -> DataFrameSchema:
    return DataFrameSchema(
        columns, checks=list(rules), unique=list(key) or None, strict=True, description=one_row_per
    )


def population(start: datetime | None = None, end: datetime | None = None) -> DataFrameSchema:
    """Return the schema of accepted rows, whose times must be in the window `[start, end)`."""
    inside = pl.col("created_at").is_between(pl.lit(start), pl.lit(end), closed="left")
    window = [_rule("created_at is inside the window", inside)] if start and end else []
    return DataFrameSchema(
        {
            **_origin(),
            "task_id": _text(),
            "created_at": Column(INSTANT, window),
            "bundle_status": _one_of(words.BUNDLE_STATUSES),
        },
        description="accepted row of an export or of events",
    )


def _set_aside(disposition: str, reasons: Iterable[str]) -> DataFrameSchema:
    return _table(
        f"{disposition} record",
        {
            **_origin(),
            "record_id": _optional(),
            "reason": _one_of(reasons),
            "detail": _text(),
            "created_at": _optional(INSTANT),
        },
    )


def _by_status(one_row_per: str, *key: str) -> DataFrameSchema:
    return _table(
        one_row_per,
        {name: _text() for name in key} | _counts("cases", *words.STATUSES, "synthetic"),
        key,
        _rule(
            "cases = gate + shadow + blocked", pl.sum_horizontal(words.STATUSES) == pl.col("cases")
        ),
    )


_CASES = {
    "case_id": _text(),
    **_origin(),
    "observed_at": _optional(INSTANT),
    "input_text": _optional(),
    "input_clues": _optional(),
    "candidate_snapshot": _optional(),
    "snapshot_status": _choice("snapshot_status"),
    "snapshot_sha256": _sha256(),
    "gold_target": _optional(),
    "expected_action": _choice("expected_action"),
    "expected": _optional(),
    "claim_scope": _choice("claim_scope"),
    "lanes": Column(TEXTS),
    "source_tier": _choice("source_tier"),
    "provenance": _choice("provenance"),
    "adjudication": _optional(
        pl.Struct({"status": pl.String, "owner": pl.String, "labeller_kind": pl.String})
    ),
    "privacy_check": _optional(pl.Struct({"passed": pl.Boolean})),
    "maturity": _optional(),
    "note": _optional(),
    "task_id": _optional(),
    "family": _optional(),
    "aliases": _optional(TEXTS),
    "gold_identity": _optional(),
    "rolling": _optional(pl.Boolean),
    "valid_until": _optional(INSTANT),
    "catalog_ref": _optional(),
    "input_sha256": _sha256(),
    "case_sha256": _sha256(),
    "family_id": _text(),
    "split": _one_of(words.SPLITS),
    "extra": _text(),
    "input": _optional(),
    "sampling": _choice("sampling"),
}

TABLES = {
    "ledger": _table(
        "raw file",
        {
            "source": _text(),
            "kind": _text(),
            "file": _text(),
            "sha256": _sha256(nullable=False),
            "exported_on": _optional(pl.Date),
            **_counts("read", "accepted", "rejected", "skipped", "leaked"),
        },
        ["source", "file"],
        _rule(
            "read = accepted + rejected + skipped",
            pl.col("read") == pl.sum_horizontal("accepted", "rejected", "skipped"),
        ),
    ),
    "ledger_reasons": _table(
        "raw file and reason",
        {
            "source": _text(),
            "file": _text(),
            "disposition": _one_of(["rejected", "skipped"]),
            "reason": _one_of(words.REJECTED_REASONS | words.SKIPPED_REASONS),
            **_counts("records"),
        },
        ["source", "file", "reason"],
    ),
    "population": population(),
    "rejected": _set_aside("rejected", words.REJECTED_REASONS),
    "skipped": _set_aside("skipped", words.SKIPPED_REASONS),
    "bundles": _table(
        "bundle file that was looked for",
        {
            "source": _text(),
            "file": _text(),
            "bundle_status": _one_of(words.BUNDLE_STATUSES),
            "sha256": _sha256(),
        },
        ["source", "file"],
    ),
    "bundle_counts": _table(
        "source, dimension, stratum and bundle status",
        {
            "source": _text(),
            "dimension": _text(),
            "stratum": _text(),
            "bundle_status": _one_of(["readable", *words.BUNDLE_FAILURES]),
            **_counts("bundles"),
        },
        ["source", "dimension", "stratum", "bundle_status"],
    ),
    "missingness": _table(
        "source, dimension and stratum",
        {
            "source": _text(),
            "dimension": _text(),
            "stratum": _text(),
            **_counts("expected", "unreadable"),
            **{
                name: Column(pl.Float64, Check.between(0, 1))
                for name in ("rate", "ci_low", "ci_high")
            },
        },
        ["source", "dimension", "stratum"],
    ),
    "cases": _table("case", _CASES, ["case_id"]),
    "candidates": _table(
        "case and candidate",
        {
            "case_id": _text(),
            "position": Column(pl.Int64, Check.ge(1)),
            "candidate_ref": _text(),
            "retrieved_at": Column(INSTANT),
            "payload": _text(),
        },
        ["case_id", "candidate_ref"],
    ),
    "task_bundles": _table(
        "accepted row whose bundle was looked for",
        {"source": _text(), "task_id": _text(), "file": _text()},
    ),
    "overlays": _table(
        "overlay row that was laid on a case",
        {"case_id": _text(), **_origin(), "fields": Column(TEXTS)},
    ),
    "judgements": _table(
        "judgement",
        {
            "case_id": _text(),
            **_origin(),
            "labeller": _text(),
            "role": _choice("role"),
            "labeller_kind": _choice("labeller_kind"),
            "labelled_at": _optional(INSTANT),
            "input_sha256": _sha256(),
            "standing": _one_of(words.STANDINGS),
            "answers": Column(pl.List(pl.Struct({"field": pl.String, "value": pl.String}))),
            "note": _optional(),
        },
    ),
    "approvals": _table(
        "approval",
        {
            "case_id": _text(),
            **_origin(),
            "owner": _text(),
            "privacy_checked": Column(pl.Boolean),
            "approved_at": _optional(INSTANT),
            "input_sha256": _sha256(),
            "standing": _one_of(words.STANDINGS),
        },
    ),
    "privacy_findings": _table(
        "case, place and kind of finding",
        {
            "case_id": _text(),
            "field": _text(),
            "path": _text(),
            "kind": _one_of(words.FINDINGS),
            "allowed_because": _optional(),
        },
        ["case_id", "path", "kind"],
    ),
    "family_ties": _table(
        "case and thing that it shares with another",
        {"case_id": _text(), "family_id": _text(), "tie": _text(), "value": _optional()},
    ),
    "rejected_lanes": _table(
        "rejected row and lane whose gates it fails; a null is any lane, or any source",
        {**_origin(), "lane": _optional(), "case_source": _optional()},
    ),
    "missing_fields": _table(
        "case and field",
        {
            "case_id": _text(),
            "field": _text(),
            "kind": _one_of(words.MISSING_KINDS),
            "detail": _optional(),
        },
        ["case_id", "field"],
    ),
    "lanes": _table(
        "lane in use",
        {
            "lane": _text(),
            "position": Column(pl.Int64),
            "requires": Column(TEXTS),
            "owner": _optional(),
        },
        ["lane"],
    ),
    "case_reasons": _table(
        "case, lane and reason",
        {
            "case_id": _text(),
            "lane": _text(),
            "reason": _text(),
            "severity": _one_of(words.SEVERITIES),
        },
        ["case_id", "lane", "reason"],
    ),
    "readiness": _table(
        "case and lane",
        {
            "case_id": _text(),
            "source": _text(),
            "lane": _text(),
            "status": _one_of(words.STATUSES),
            "reasons": Column(TEXTS),
            "provenance": _choice("provenance"),
        },
        ["case_id", "lane"],
        _rule(
            "a case gates exactly when it has no reason",
            (pl.col("status") == "gate") == (pl.col("reasons").list.len() == 0),
        ),
    ),
    "lane_readiness": _by_status("lane", "lane"),
    "source_readiness": _by_status("source and lane", "source", "lane"),
    "blockers": _table(
        "lane and reason",
        {
            "lane": _text(),
            "reason": _text(),
            "severity": _one_of(words.SEVERITIES),
            **_counts("cases", "sole_reason"),
        },
        ["lane", "reason", "severity"],
    ),
    "maturity": _table(
        "source and maturity",
        {"source": _text(), "maturity": _optional(), **_counts("cases")},
        ["source", "maturity"],
    ),
    "split_readiness": _table(
        "lane and split",
        {"lane": _text(), "split": _one_of(words.SPLITS)}
        | _counts("families", "cases", *words.STATUSES),
        ["lane", "split"],
    ),
    "agreement": _table(
        "catalog and gold field",
        {"source": _text(), "field": _text(), **_counts("items", "labellers")}
        | {name: _optional(pl.Float64) for name in ("percent", "kappa", "alpha")},
        ["source", "field"],
    ),
}
# A build has these only if it has a source of their kind.
OPTIONAL_TABLES = {
    "ratings": _table(
        "rating of an output, case that awaits one, or sample that `review` drew",
        _origin()
        | {"case_id": _optional(), "grader": _text(), "labeller": _optional()}
        | {
            "value": _optional(pl.Float64),
            "prediction_sha256": _sha256(),
            "input_sha256": _sha256(),
        }
        | {"is_counted": Column(pl.Boolean), "is_random": Column(pl.Boolean)}
        | {"seed": _optional(pl.Int64), "share": _optional(pl.Float64)},
    ),
    "corpus": _table(
        "spec of an archive",
        {"source": _text(), "spec_id": _text(), "file": _text(), "text": _text()}
        | {"text_sha256": _sha256(nullable=False)},
        ["source", "file"],
    ),
    "archives": _table(
        "archive",
        {"source": _text(), "corpus_sha256": _sha256(nullable=False)}
        | _counts("specs", "cases", "with_gold", "with_several", "most_gold", "gold_ids")
        | _counts("absent_ids", "with_absent"),
        ["source"],
    ),
    "absent_specs": _table(
        "case and spec that its direct gold names, but its archive lacks",
        {"source": _text(), "case_id": _text(), "spec_id": _text()},
        ["case_id", "spec_id"],
    ),
    "events": _table(
        "event in the window, or just before it and within reach of an attribution",
        {**_origin(), "event_id": _text(), "created_at": Column(INSTANT), "day": Column(pl.Date)}
        | {"kind": _text(), "scope": _optional(), "subject": _optional(), "session": _optional()}
        | {"in_window": Column(pl.Boolean)},
    ),
    "event_kinds": _table(
        "source and kind of event, declared or seen",
        {"source": _text(), "kind": _text(), "status": _one_of(words.KIND_STATUSES)}
        | _counts("events", "rejected")
        | {"last_seen": _optional(INSTANT)},
        ["source", "kind"],
    ),
    "event_counts": _table(
        "source, kind and day; a declared kind has every day of the window",
        {"source": _text(), "kind": _text(), "day": Column(pl.Date), **_counts("events")},
        ["source", "kind", "day"],
    ),
    "event_settings": _table(
        "source of events",
        {"source": _text()}
        | _typed(pl.Date, "first_day last_day")
        | _typed(TEXTS, "attributed_kinds cause_kinds useful_kinds correction_kinds")
        | _typed(pl.List(pl.Float64), "lookback_minutes")
        | _typed(pl.Float64, "base positive_weight correction_weight sessions_weight")
        | _typed(pl.Float64, "useful_weight sessions_cap useful_cap")
        | {"within_session": Column(pl.Boolean)},
        ["source"],
    ),
    "attributions": _table(
        "event of an attributed kind",
        {"source": _text(), "event_id": _text(), "kind": _text(), "created_at": Column(INSTANT)}
        | {name: _optional() for name in "scope subject cause_id cause_kind cause_subject".split()}
        | {"gap_seconds": _optional(pl.Float64), "cause_in_window": _optional(pl.Boolean)},
    ),
    "attribution_hits": _table(
        "source, attributed kind and look-back",
        {"source": _text(), "kind": _text(), "lookback_minutes": Column(pl.Float64)}
        | _counts("events", "hits", "hits_before_window", "without_scope"),
        ["source", "kind", "lookback_minutes"],
    ),
    "importance": _table(
        "source and subject",
        {"source": _text(), "subject": _text()}
        | _counts("events", "sessions", "useful", "corrections")
        | {"importance": Column(pl.Float64, Check.between(0, 1))},
        ["source", "subject"],
    ),
    "importance_range": _table(
        "source of events",
        {"source": _text(), **_counts("subjects", "without_subject")}
        | {name: _optional(pl.Float64) for name in ("lowest", "highest")}
        | {"always_zero": Column(TEXTS)},
        ["source"],
    ),
}
TABLES |= OPTIONAL_TABLES


def dtypes(table: str) -> dict[str, pl.DataType]:
    return dtypes_of(TABLES[table])


def frame_of(table: str, rows: Iterable[Sequence[Any] | dict[str, Any]] = ()) -> pl.DataFrame:
    """Return rows as a frame with the table's columns and types."""
    return pl.DataFrame(list(rows), schema=dtypes(table), orient="row")
