"""Join the spans of one source into traces, each of which is one task."""

from collections.abc import Sequence

import polars as pl

from goldcase.core.config.timed_source import SpanColumns
from goldcase.read.column_paths import trimmed
from goldcase.read.timed_parts import value_column
from goldcase_schemas.vocabulary import LEAKS

# In a stored part, `task_id` tells spans apart, so that repeats are found as in any export.
TRACE_ID = "trace_id"  # null in a row that is no span
_NO_PARENT = "^(?:0+|(?i:null|none|nan))$"
_NO_TRACE = "^0{32}$"
_REMOTE_PARENT = 0x200  # the parent is in another service, which need not export to this file
_NO_INPUT = r'^\s*(?:null|""|\{\s*\}|\[\s*\])?\s*$'
_SPANS_AT_ONCE = 2_000_000
_REASON, _SPAN_KEY, _PARENT = map(pl.col, ("reason", "span_key", "parent_key"))
# A trace is inside or outside the window as a whole, by the time of its head span.
_WINDOW_REASONS = (*LEAKS, "aged_out", "after_as_of", "ambiguous_timestamp")
_IS_USABLE = _REASON.is_null() | _REASON.is_in(_WINDOW_REASONS)


def columns_to_read(columns: SpanColumns) -> dict[str, list[str]]:
    """Return the span columns to read, under names that cannot clash with a kept column."""
    return {f"(span {name})": options for name, options in vars(columns).items() if options}


def with_trace_ids(records: pl.DataFrame, columns: SpanColumns) -> pl.DataFrame:
    """Return the records with each span's trace as `task_id`, and hashes and flags for the rest."""
    read = [value_column(name) for name in columns_to_read(columns)]

    def cell(name: str) -> pl.Expr:
        column = value_column(f"(span {name})")
        return trimmed(pl.col(column)) if column in read else pl.lit(None, pl.String)

    trace = cell("trace_id") if columns.trace_id else pl.col("task_id")
    trace = pl.when(cell("start_time").is_not_null()).then(trace) if columns.start_time else trace
    trace = pl.when(pl.col("reason").ne_missing("malformed_row")).then(trace)
    # A span without an id is identified by a hash of its content.
    content = pl.struct("created_at", pl.col(f"^{value_column('')}(?s:.*)$")).hash().cast(pl.String)
    is_root = cell("parent_id").str.contains(_NO_PARENT).fill_null(True)
    is_root |= cell("is_root").str.to_lowercase().eq_missing("true")
    is_root |= (cell("flags").cast(pl.Int64, strict=False) & _REMOTE_PARENT).fill_null(0) > 0
    # OpenTelemetry writes zeros where it has no trace, and such spans have nothing in common.
    is_untraced = trace.str.contains(_NO_TRACE).fill_null(False)
    trace = pl.when(~is_untraced).then(trace)
    return records.with_columns(
        task_id=pl.when(~is_untraced).then(pl.coalesce(trace, "task_id")),
        span_key=_span_key(trace, pl.coalesce(cell("span_id"), content)),
        parent_key=pl.when(~is_root).then(_span_key(trace, cell("parent_id"))),
        has_ended=cell("end_time").ne("0").fill_null(False),
        has_input=~cell("input").str.contains(_NO_INPUT).fill_null(True),
    ).drop(read)


def keyed_by_span(records: pl.DataFrame) -> pl.DataFrame:
    """Return the records with the masked trace in `trace_id`, and a span's key as their id."""
    return records.with_columns(
        pl.when(_SPAN_KEY.is_not_null()).then("task_id").alias(TRACE_ID),
        task_id=pl.coalesce(_SPAN_KEY.cast(pl.String), "task_id"),
    )


def _span_key(trace: pl.Expr, span: pl.Expr) -> pl.Expr:
    """Hash a span's id with its trace's, since a span's id is unique only within its trace."""
    return pl.when(trace.is_not_null()).then(pl.concat_str(trace, span, separator="/").hash())


def find_traces(
    parts: Sequence[pl.LazyFrame], records: int, strata: Sequence[str]
) -> dict[int, pl.DataFrame]:
    """Return by part each span's `row`, whether it `is_child`, and its trace's status and strata.

    A trace's head is its root, or else its earliest span. `records` counts the parts' rows.
    """
    spans = [
        part.filter(_SPAN_KEY.is_not_null(), _IS_USABLE).with_columns(
            part=pl.lit(index, pl.Int32), trace=pl.col(TRACE_ID).hash()
        )
        for index, part in enumerate(parts)
    ]
    if not spans:
        return {}
    flags = ("has_input", "has_ended")
    exported = pl.concat(part.select(pl.any(*flags)).collect() for part in spans)
    has_inputs, has_ends = exported.select(pl.any(*flags)).row(0)
    values = [value_column(name) for name in strata]
    columns = ["part", "row", "trace", "span_key", "parent_key", "created_at", *flags, *values]
    shards = records // _SPANS_AT_ONCE + 1
    verdicts = []
    for shard in range(shards):
        is_in_shard = pl.col("trace") % shards == shard
        rows = (part.filter(is_in_shard).select(columns).collect() for part in spans)
        verdicts.append(_verdicts(pl.concat(rows), values, has_inputs, has_ends))
    in_order = pl.concat(verdicts).sort("part", "row")
    by_part = in_order.partition_by("part", as_dict=True, include_key=False)
    return {part: frame for (part,), frame in by_part.items()}


def _verdicts(
    spans: pl.DataFrame, values: list[str], has_inputs: bool, has_ends: bool
) -> pl.DataFrame:
    """Mark each span as head or child, and give the head its trace's status and strata.

    If no span of the source has an input, or none has an end time, that column was not exported,
    and no trace is faulted for lacking it.
    """
    is_orphan = _PARENT.is_not_null() & ~_PARENT.is_in(spans["span_key"].implode())
    spans = spans.with_columns(is_orphan=is_orphan, has_parent=_PARENT.is_not_null())
    status = (
        pl.when(pl.col("has_parent").all())
        .then(pl.lit("no_root"))
        .when(pl.col("is_orphan").any() | (~pl.col("has_ended").first() & has_ends))
        .then(pl.lit("cut_off"))
        .when(~pl.col("has_input").any() & has_inputs)
        .then(pl.lit("no_input"))
        .otherwise(pl.lit("readable"))
    )
    traces = (
        spans.sort("has_parent", "created_at", "part", "row")
        .group_by("trace")
        .agg(
            *(pl.col(column).drop_nulls().first() for column in values),
            head=_SPAN_KEY.first(),
            status=status,
        )
    )
    is_head = pl.col("head") == _SPAN_KEY
    return (
        spans.drop(values)
        .join(traces, "trace")
        .select(
            "part",
            "row",
            *(pl.when(is_head).then(name).alias(f"of_trace:{name}") for name in values),
            is_child=~is_head,
            trace_status=pl.when(is_head).then("status"),
        )
    )


def with_traces(records: pl.LazyFrame, verdicts: pl.DataFrame | None) -> pl.LazyFrame:
    """Return the records with a trace's id as `task_id`, and all spans but its head set aside."""
    records = records.with_columns(task_id=pl.coalesce(TRACE_ID, "task_id"))
    if verdicts is None:
        return records.with_columns(trace_status=pl.lit(None, pl.String))
    filled = [name for name in verdicts.columns if name.startswith("of_trace:")]
    is_child = pl.col("is_child").fill_null(False)
    detail = "another span of its trace is the root or, without one, the earliest"
    return (
        records.join(verdicts.lazy(), on="row", how="left", maintain_order="left")
        .with_columns(
            *(pl.coalesce(name.removeprefix("of_trace:"), name) for name in filled),
            reason=pl.when(is_child).then(pl.lit("child_span")).otherwise("reason"),
            detail=pl.when(is_child).then(pl.lit(detail)).otherwise("detail"),
        )
        .drop("is_child", *filled)
    )
