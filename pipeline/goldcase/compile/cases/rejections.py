"""Work out which lanes each rejected row could have been a case of, or could have changed."""

from collections.abc import Mapping, Sequence

import polars as pl

from goldcase.lanes.registry import UNASSIGNED
from goldcase.store.builds import read_files
from goldcase.store.staged_build import StagedBuild
from goldcase_schemas.tables import dtypes
from goldcase_schemas.vocabulary import LEAKS

_PLACE = ["source", "file", "row"]
_OF_CASES = ("catalog", "archive", "traces")
_ABOUT_CASES = ("overlay", "judgements", "approvals", "ratings")


def threatening_rows(ledger: pl.DataFrame) -> pl.Expr:
    """Return a filter on `rejected` for the rows that were meant as cases or to be about them."""
    sources = ledger.filter(pl.col("kind").is_in([*_OF_CASES, *_ABOUT_CASES]))["source"]
    return pl.col("source").is_in(sources.implode()) & ~pl.col("reason").is_in(LEAKS)


def rejected_lanes(
    staged: StagedBuild,
    row_lanes: pl.DataFrame,
    usual_lanes: Mapping[str, Sequence[str]],
) -> pl.DataFrame:
    """Return the table `rejected_lanes`. `row_lanes` has the lanes of each readable catalog row.

    A row that could be read has its own lanes, or those of the case that it is about. Any other
    has the usual lanes of its source and those of its other rows, or else could be of any lane.
    """
    ledger = read_files(staged.files("ledger"))
    cases = read_files(staged.files("cases"), ["case_id", "lanes", "source"])
    rejected = read_files(staged.files("rejected"), where=threatening_rows(ledger))
    catalogs = ledger.filter(pl.col("kind").is_in(_OF_CASES))["source"].implode()
    is_a_case = pl.col("source").is_in(catalogs)

    usual = [(source, list(lanes)) for source, lanes in usual_lanes.items() if lanes]
    schema = row_lanes["source", "lanes"].schema
    of_source = pl.DataFrame(usual, schema, orient="row")
    of_source = pl.concat(
        [of_source, row_lanes.join(of_source, "source", "semi")["source", "lanes"]]
    )
    of_source = of_source.group_by("source").agg(
        usual=pl.col("lanes").explode(empty_as_null=False).unique()
    )
    of_cases = (
        rejected.filter(is_a_case)
        .join(row_lanes, _PLACE, "left")
        .join(of_source, "source", "left")
        .select(*_PLACE, lane=pl.coalesce("lanes", "usual"), case_source="source")
    )
    about_cases = rejected.filter(~is_a_case).join(
        cases.select(record_id="case_id", lane="lanes", case_source="source"), "record_id", "left"
    )
    rows = pl.concat([of_cases, about_cases.select(of_cases.columns)])
    rows = rows.explode("lane", empty_as_null=True)
    rows = rows.with_columns(pl.col("lane").replace(UNASSIGNED.name, None))
    return rows.select(*dtypes("rejected_lanes")).unique().sort(pl.all())
