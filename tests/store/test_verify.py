import json

import polars as pl
import pytest

from goldcase.core.file_hashes import sha256_of


def details(workspace):
    result = workspace.verify()
    assert result.passed == (not result.differences)
    return "\n".join(difference["detail"] for difference in result.differences)


def forge(workspace, name, change):
    """Rewrite a table and its hash in the manifest, so that only recomputing can tell."""
    build = workspace.path / "compiled/current"
    pl.read_parquet(build / name).with_columns(change).write_parquet(build / name)
    manifest = json.loads((build / "manifest.json").read_bytes())
    manifest["compiled"][name] = sha256_of(build / name)
    (build / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("pattern", "named"),
    [
        ("raw/catalogs/public.md", "raw/catalogs/public.md"),
        ("raw/bundles/*.json", "raw/bundles/T"),
        ("compiled/current/cases.parquet", "cases.parquet"),
        ("compiled/current/population.parquet/*", "population.parquet/part-"),
        ("compiled/current/goldcase.duckdb", "goldcase.duckdb"),
        ("compiled/current/manifest.json", "manifest.json"),
    ],
)
@pytest.mark.parametrize("harm", [lambda path: path.write_bytes(b"x"), lambda path: path.unlink()])
def test_a_changed_or_lost_file_is_named(example_copy, pattern, named, harm):
    harm(min(example_copy.path.glob(pattern)))
    assert named in details(example_copy)


def test_a_forged_snapshot_is_named(example_copy):
    forge(example_copy, "cases.parquet", pl.col("candidate_snapshot").str.replace("制琴师", "木匠"))
    assert "case F01: its fields do not give its snapshot_sha256" in details(example_copy)


def test_a_forged_row_outside_the_window_is_named(example_copy):
    part = "population.parquet/part-000001.parquet"
    forge(example_copy, part, pl.col("created_at") - pl.duration(days=1))
    assert "created_at is inside the window" in details(example_copy)


def test_a_widened_window_is_named(example_copy):
    manifest = example_copy.path / "compiled/current/manifest.json"
    manifest.write_text(manifest.read_text().replace("2026-07-17", "2026-07-01"))
    assert "do not give its build_id" in details(example_copy)


def test_compile_mends_a_damaged_build(example_copy):
    build_id = example_copy.status().build_id
    (example_copy.path / "compiled/current/cases.parquet").write_bytes(b"x")
    assert example_copy.compile().build_id == build_id
    assert details(example_copy) == ""
