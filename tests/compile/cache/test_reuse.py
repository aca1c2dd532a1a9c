"""What a compile does not do again, and what it never takes on trust."""

import os
import subprocess
import sys

import polars as pl
import pytest

from goldcase.core import file_hashes
from goldcase.store import cache
from tests.compile.cache.support import assert_equals_cold, content, files_read
from tests.support import INSIDE, gold_case, rows

DAYS = 'timezone = "UTC"\ndays = 30\nend = 2026-08-31'


@pytest.fixture
def workspace(bench):
    files = {"a.csv": f"id,ts\na,{INSIDE}\n", "b.csv": "id,ts\nb,2026-08-20\nc,2026-08-25\n"}
    workspace = bench.export(files, window=DAYS)
    assert files_read(workspace) == {"raw/a.csv", "raw/b.csv"}
    return workspace


def cached(workspace, pattern="*/*"):
    return sorted((workspace.path / cache.CACHE).glob(pattern))


def test_only_a_new_file_is_parsed_and_a_moved_window_parses_none(workspace, bench):
    bench.write("raw/c.csv", f"id,ts\nd,{INSIDE}\n")
    assert files_read(workspace) == {"raw/c.csv"}
    assert files_read(workspace, "2026-08-22") == set()
    assert rows(workspace, "SELECT task_id FROM population") == [("a",), ("b",), ("d",)]


def test_a_catalog_is_not_checked_again_for_a_moved_window(bench):
    workspace = bench.catalog([gold_case()], window=DAYS)
    assert files_read(workspace) == {"raw/cases.jsonl"}
    assert files_read(workspace, "2026-08-22") == set()


def test_other_code_uses_nothing_of_the_cache(workspace, monkeypatch):
    monkeypatch.setattr(cache, "code_version", lambda: "another")
    assert files_read(workspace) == {"raw/a.csv", "raw/b.csv"}


def test_nothing_changed_is_answered_without_polars(workspace):
    code = (
        "import sys, goldcase; report = goldcase.Workspace().compile(); "
        "print(report.build_id, 'polars' in sys.modules)"
    )
    said = subprocess.check_output([sys.executable, "-c", code], cwd=workspace.path, text=True)
    assert said.split() == [workspace.status().build_id, "False"]


@pytest.mark.parametrize("lost", ["reports/readiness.md", "goldcase.lock", "compiled/current"])
def test_an_output_that_was_deleted_comes_back(workspace, lost):
    (workspace.path / lost).unlink()
    workspace.compile()
    assert (workspace.path / lost).exists()


@pytest.mark.parametrize("is_fresh", [True, False])
def test_a_stamp_is_trusted_only_for_an_old_file_and_never_by_verify(
    workspace, bench, monkeypatch, is_fresh
):
    """As on a disk whose clock is too coarse to show the edit."""
    monkeypatch.setattr(cache, "stamp_of", lambda status: status.st_size)
    monkeypatch.setattr(file_hashes, "FRESH_NANOSECONDS", 10**12 if is_fresh else -(10**12))
    workspace.compile()
    bench.write("raw/a.csv", f"id,ts\nz,{INSIDE}\n")
    assert not workspace.verify().passed
    assert files_read(workspace) == ({"raw/a.csv"} if is_fresh else set())


def test_kept_builds_share_what_is_unchanged(workspace, bench):
    def inodes():
        parts = workspace.path.glob("compiled/current/population.parquet/*")
        return {part.stat().st_ino for part in parts}

    before = inodes()
    bench.write("raw/c.csv", f"id,ts\nd,{INSIDE}\n")
    workspace.compile()
    assert len(before) == len(inodes() & before) == 2


def test_without_hard_links_the_parts_are_copied(workspace, bench, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    bench.write("raw/c.csv", f"id,ts\nd,{INSIDE}\n")
    assert_equals_cold(workspace)


def test_the_cache_holds_only_what_the_last_compile_used(workspace, bench):
    before = len(cached(workspace))
    bench.write("raw/a.csv", f"id,ts\nz,{INSIDE}\n")
    workspace.compile()
    assert len(cached(workspace)) == before
    (workspace.path / "raw/a.csv").unlink()
    workspace.compile()
    assert len(cached(workspace)) == before / 2


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


DAMAGE = {
    "cut_index": lambda at: os.truncate(cached(at, "index")[0], 200),
    "edited_index": lambda at: flip_a_byte(cached(at, "index")[0]),
    "cut_part": lambda at: os.truncate(cached(at, "*/*.parquet")[0], 50),
    "edited_parts": lambda at: list(map(flip_a_byte, cached(at))),
    "lost_part": lambda at: cached(at)[0].unlink(),
    "half_a_task": lambda at: (at.path / cache.CACHE / "0f/2.parquet").mkdir(parents=True),
    "shared_part": lambda at: flip_a_byte(next(at.path.glob("compiled/current/population*/*"))),
}


@pytest.mark.usefixtures("old_files")
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_changes_no_result(workspace, damage):
    workspace.compile()
    DAMAGE[damage](workspace)
    assert_equals_cold(workspace, "2026-08-22")
    assert len(cached(workspace)) == 4


def test_a_cache_that_cannot_be_written_is_a_warning(bench):
    workspace = bench.export(f"id,ts\na,{INSIDE}\n")
    bench.write(cache.CACHE, "")
    assert workspace.compile().warnings[0].startswith("cannot write .goldcase-cache/")
    assert content(workspace)


def test_the_cache_holds_nothing_that_a_build_withholds(bench):
    address = "mina@tern.io"
    logs = '[sources.logs]\nkind = "export"\npath = "raw/a.csv"\nkeep_columns = ["note"]'
    bench.write(
        "raw/a.csv", f"task_id,created_at,note\n{address},{INSIDE},{address}\nb,{address},\n"
    )
    cases = [
        gold_case(input_text=address, aliases=[address]),
        gold_case(address),
        gold_case("public"),
    ]
    workspace = bench.catalog(cases, logs)
    workspace.compile()
    texts = [repr(pl.read_parquet(part).rows()) for part in cached(workspace, "*/*.parquet")]
    assert len(texts) > 3
    assert "mina" not in "".join([*texts, cached(workspace, "index")[0].read_text()])
