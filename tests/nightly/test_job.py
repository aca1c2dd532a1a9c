from datetime import UTC, datetime, timedelta

import pytest

from tests.support import INSIDE, TOO_EARLY


def failed(result):
    broken = [check["check"] for check in result.checks if not check["passed"]]
    assert result.passed == (not broken)
    return broken


def export_of(inside=8, leaked=0, blank=0):
    times = [INSIDE] * inside + [TOO_EARLY] * leaked + [""] * blank
    return "id,ts\n" + "".join(f"r{number},{time}\n" for number, time in enumerate(times))


@pytest.mark.parametrize(
    ("content", "settings", "broken"),
    [
        (export_of(), "", []),
        (export_of(leaked=1), "", ["max_leaked_rows"]),
        (export_of(leaked=2), "[nightly]\nmax_leaked_rate = 0.2", []),
        (export_of(leaked=3), "[nightly]\nmax_leaked_rate = 0.2", ["max_leaked_rate"]),
        (export_of(leaked=2), "nightly.max_leaked_rate = 0.2\n[nightly]\nmax_leaked_rows = 1", []),
        (
            export_of(leaked=2),
            "nightly.min_accepted = 9\n[nightly]\nmax_leaked_rows = 2",
            ["min_accepted"],
        ),
        (export_of(inside=19, blank=1), "", []),
        (export_of(inside=18, blank=1), "", ["max_rejected_rate"]),
        (export_of(inside=0), "", ["min_accepted"]),
    ],
    ids=range(9),
)
def test_each_limit_at_its_edge(bench, content, settings, broken):
    workspace = bench.export(content, settings)
    result = workspace.nightly()
    assert failed(result) == broken
    assert workspace.status().build_id == result.build_id


def test_only_the_newest_files_are_held_to_the_limits(bench):
    files = {"2026-08-20.csv": export_of(leaked=5), "2026-08-21.csv": export_of()}
    assert failed(bench.export(files, 'exported_on = "filename"').nightly()) == []


@pytest.mark.parametrize("dated", ['exported_on = "filename"', ""])
@pytest.mark.parametrize(("age", "broken"), [(1, []), (3, ["max_age_days"])])
def test_a_dead_exporter(bench, dated, age, broken):
    day = datetime.now(UTC).date() - timedelta(days=age)
    window = 'timezone = "UTC"\ndays = 30\nend = "today"'
    workspace = bench.export(
        {f"{day}.csv": f"id,ts\na,{day}\n"}, f"{dated}\n[nightly]\nmax_age_days = 2", window
    )
    assert failed(workspace.nightly()) == broken


def test_it_says_what_changed(bench):
    workspace = bench.export(export_of())
    assert workspace.nightly().changes == ["this is the first build"]
    assert workspace.nightly().changes == []
    bench.write("raw/b.csv", f"id,ts\nnew,{INSIDE}\n")
    assert workspace.nightly().changes == [
        '1 file added: "raw/b.csv"',
        "source logs: accepted 8 to 9",
    ]
