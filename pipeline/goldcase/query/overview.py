"""What the readiness page shows besides the report: next steps, past builds and some cases."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import polars as pl

from goldcase.core.errors import BuildError
from goldcase.core.results import BUILDS_SHOWN, Overview, Rows
from goldcase.query.explain import case_stories
from goldcase.query.next_steps import steps
from goldcase.store.builds import Build, kept_builds

_MOST_CASES = 2_000
_CASES_AT_ONCE = 500


def overview(root: Path, build: Build) -> Overview:
    readiness = build.read("readiness", ["case_id", "source", "lane", "status", "provenance"])
    is_synthetic = pl.col("provenance").str.starts_with("synthetic")
    return Overview(
        steps(build, build.read("lanes")["lane"].to_list(), by_lane=False),
        list(_history(root, build)),
        readiness["case_id"].n_unique(),
        readiness.filter(is_synthetic, pl.col("status") != "blocked")["case_id"].n_unique(),
        _stories(build, readiness),
    )


def _history(root: Path, build: Build) -> Iterator[dict[str, object]]:
    earlier = [
        kept for kept in kept_builds(root) if kept.manifest.build_id != build.manifest.build_id
    ]
    for kept in [*earlier, build][-BUILDS_SHOWN:]:
        about = {"build_id": kept.manifest.build_id, "window_end": kept.manifest.window["end"]}
        with suppress(BuildError):  # a damaged old build must not stop a new one
            yield from (about | row for row in kept.read("lane_readiness").to_dicts())


def _stories(build: Build, readiness: pl.DataFrame) -> Iterator[Rows]:
    """Yield cases in turn from each source, lane and status, so that no rare kind is cut off."""
    turn = pl.int_range(pl.len()).over("source", "lane", "status")
    chosen = readiness.sort(turn, maintain_order=True)["case_id"].unique(maintain_order=True)
    places = build.read("cases", ["case_id"]).with_row_index("place")
    first = chosen.head(_MOST_CASES).to_frame().join(places, "case_id", maintain_order="left")
    for batch in first.iter_slices(_CASES_AT_ONCE):
        cases = build.read("cases", where=pl.col("case_id").is_in(batch["case_id"].implode()))
        yield case_stories(build, batch.join(cases, "case_id", maintain_order="left").to_dicts())
