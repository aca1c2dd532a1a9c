"""Account for each record of the catalogs, overlays, judgements and approvals.

The frames here have the columns of `batches.RECORDS`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from goldcase.compile.cases.rows import CaseFile
from goldcase.compile.population.ledger import Account
from goldcase.core.names import counted, quote
from goldcase.core.results import Row
from goldcase_schemas.tables import INSTANT, dtypes
from goldcase_schemas.vocabulary import REJECTED_REASONS

_REASON, _ID = pl.col("reason"), pl.col("record_id")
_CLASH = "its id is used again"
_CLASHES_NAMED = 5


def reject_duplicates(
    records: pl.DataFrame, fingerprints: pl.LazyFrame
) -> tuple[pl.DataFrame, list[str]]:
    """Return the catalogs' records with repeated ids set aside, and a warning for each clash.

    Exact copies in one source are skipped. No row of a clash wins, since either may be right.
    """
    repeated = records.filter(_REASON.is_null()).filter(_ID.is_duplicated())
    if repeated.is_empty():
        return records, []
    place = pl.format("{}:{}", "file", "row")
    repeated = repeated.join(fingerprints.collect(), "index", maintain_order="left").with_columns(
        is_first=_ID.is_first_distinct(),
        is_clash=pl.struct("source", "fingerprint").n_unique().over(_ID) > 1,
        first=place.first().over(_ID),
        last=place.last().over(_ID),
        last_source=pl.col("source").last().over(_ID),
    )
    other = pl.when("is_first").then("last").otherwise("first")
    rejected = repeated.filter(pl.col("is_clash") | ~pl.col("is_first")).select(
        "index",
        reason=pl.when("is_clash")
        .then(pl.lit("conflicting_duplicate"))
        .otherwise(pl.lit("duplicate")),
        detail=pl.when("is_clash")
        .then(f"{_CLASH}; see " + other)
        .otherwise("the same as the accepted row, " + other),
    )
    clashes = repeated.filter("is_clash", "is_first")
    warnings = list(map(_clash_warning, clashes.head(_CLASHES_NAMED).to_dicts()))
    if (more := clashes.height - _CLASHES_NAMED) > 0:
        warnings.append(
            f"the table `rejected` has the rows of {counted(more, 'more id')} in use twice"
        )
    return records.update(rejected, on="index"), warnings


def reject_unknown(records: pl.DataFrame, pseudonyms: pl.Series) -> pl.DataFrame:
    """Return overlays', judgements' or approvals' records, with those of no case rejected."""
    is_unknown = ~_ID.is_in(pseudonyms.implode()) & _REASON.ne_missing("not_submitted")
    return records.with_columns(
        reason=pl.when(is_unknown).then(pl.lit("unknown_case")).otherwise("reason"),
        detail=pl.when(is_unknown)
        .then(pl.lit("no catalog has a case with this id"))
        .otherwise("detail"),
    )


def lost_row_warnings(records: pl.DataFrame, files: Sequence[CaseFile]) -> Iterator[str]:
    """Yield a warning for each file and reason of rejection, which no nightly limit covers."""
    raw = {(file.file.source, file.file.name): file.file for file in files}
    lost = records.filter(
        _REASON.is_in(list(REJECTED_REASONS)), ~pl.col("detail").str.starts_with(_CLASH)
    )
    groups = lost.group_by("source", "file", "reason", maintain_order=True)
    for source, name, reason, rows, detail in groups.agg("row", pl.first("detail")).iter_rows():
        yield f"{raw[source, name].places(rows)} was rejected as {reason}: {detail}"


def accounts(records: pl.DataFrame, files: Sequence[CaseFile]) -> Iterator[Account]:
    """Yield each file's entry in the ledger."""
    counts: dict[tuple[str, str], Counter[Any]] = defaultdict(Counter)
    for source, name, reason, count in (
        records.group_by("source", "file", "reason").len().iter_rows()
    ):
        counts[source, name][reason] = count
    for file in files:
        raw = file.file
        reasons = counts[raw.source, raw.name]
        account = Account(raw.source, raw.config.kind, raw.name, file.sha256, reasons.total())
        account.accepted = reasons.pop(None, 0)
        account.reasons = reasons
        yield account


def set_aside(records: pl.DataFrame) -> pl.DataFrame:
    """Return the records that were not accepted, with the columns of the table `rejected`."""
    rows = records.filter(_REASON.is_not_null()).with_columns(created_at=pl.lit(None, INSTANT))
    return rows.select(*dtypes("rejected"))


def _clash_warning(clash: Row) -> str:
    source = clash["last_source"]
    prefix = f", or set  sources.{source}.id_prefix" if source != clash["source"] else ""
    return (
        f"case {quote(clash['record_id'])} is in both {clash['first']} and {clash['last']}, so "
        f"neither is a case. Rename one{prefix}"
    )
