import json
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from goldcase.compile.population.window import date_in_name
from goldcase.core.config.source import SourceConfig
from goldcase.read.files import RawFile
from goldcase.report.checks import nightly_page
from goldcase.report.layout import as_text
from tests.nightly.feeds import (
    DAY,
    HOUR,
    MONDAY,
    WINDOW,
    advised_columns,
    as_csv,
    broken_on,
    last_days,
    source,
    tasks,
)
from tests.support import INSIDE, TOO_EARLY, jsonl


def daily(bench, counts, first=MONDAY):
    """Write a file for each day's count, named for the morning after, and return the last date."""
    for offset, count in enumerate(counts):
        day = first + offset * DAY
        bench.write(f"raw/d/{day + DAY}.csv", as_csv(tasks(day, count)))
    return day + DAY


@pytest.mark.parametrize(
    ("counts", "broken"),
    [
        ([50, 50, 10], []),
        ([50, 50, 9], ["min_volume_ratio"]),
        ([50, 50, 50, *[2] * 9], ["min_volume_ratio"]),  # still, after more than a week
        ([50] * 5 + [0], []),
        ([50] * 12 + [0], ["min_volume_ratio"]),  # the last Saturday was busy
        ([50] * 5 + [0, 0, 0], ["min_accepted", "min_volume_ratio"]),
    ],
    ids=range(6),
)
def test_a_day_is_held_to_days_like_it(bench, counts, broken):
    day = daily(bench, counts)
    assert list(broken_on(bench.configure(WINDOW + source("d")), day)) == broken


def test_a_backfill_is_not_the_usual_size(bench):
    bench.write(f"raw/d/{MONDAY}.csv", as_csv(last_days(MONDAY)))
    assert broken_on(bench.configure(WINDOW + source("d")), daily(bench, [24])) == {}


def test_a_shift_that_stays_keeps_failing(bench):
    for night in range(4):
        day = MONDAY + night * DAY
        rows = [row | {"ts": row["ts"] + HOUR * bool(night)} for row in last_days(day, count=2)]
        bench.write(f"raw/d/{day}.csv", as_csv(rows))
    check = broken_on(bench.configure(WINDOW + source("d")), day)["max_retimed_rate"]
    assert check["value"] == 27 / 30


@pytest.mark.parametrize("dated", [True, False])
def test_past_builds_stand_in_for_exports_that_are_not_kept(bench, dated):
    config = source("d", path="*.csv")
    workspace = bench.configure(WINDOW + (config if dated else config.replace("exported_on", "#")))
    for night, (days, broken) in enumerate([(30, []), *[(3, ["min_volume_ratio"])] * 2]):
        day = MONDAY + night * DAY
        file = bench.write(f"raw/d/{day if dated else 'last'}.csv", as_csv(last_days(day, days)))
        assert list(broken_on(workspace, day)) == broken
        file.unlink()


def test_all_of_yesterdays_hourly_files_are_checked(bench):
    for day, hours in {MONDAY: [3, 9, 15], MONDAY + DAY: [3, 9, 15], MONDAY + 2 * DAY: [3]}.items():
        for hour in hours:
            rows = [row for row in tasks(day) if row["ts"].hour == hour]
            bench.write(f"raw/d/{day}T{hour:02}.csv", as_csv(rows))
    bench.write(f"raw/d/{MONDAY + DAY}T09.csv", as_csv(tasks(MONDAY - 40 * DAY, 1)))
    broken = broken_on(bench.configure(WINDOW + source("d", path="*.csv")), day)
    assert {name: check["files"] for name, check in broken.items()} == {
        "max_leaked_rows": ["raw/d/2025-06-03T09.csv"]
    }


@pytest.mark.parametrize(
    ("name", "own_zone", "zone", "day"),
    [
        ("2025-06-02T20-00-00.jsonl", "UTC", "Asia/Shanghai", 3),
        ("20250602T1600Z.csv", None, "Asia/Shanghai", 3),
        ("2025-06-02T15-59.csv", "UTC", "Asia/Shanghai", 2),
        ("2025-06-02T20.csv", None, "Asia/Shanghai", 2),
        ("2025-06-02T00-00-00.jsonl", "UTC", "America/New_York", 2),
    ],
)
def test_a_time_in_a_name_is_in_the_sources_zone(tmp_path, name, own_zone, zone, day):
    config = SourceConfig(kind="export", path=["*"], **{"timezone": own_zone} if own_zone else {})
    file = RawFile(tmp_path / name, name, "d", config)
    assert date_in_name(file, ZoneInfo(zone)) == date(2025, 6, day)


def test_a_trace_that_runs_past_midnight_is_not_retimed(bench):
    def span(name, time, parent=None):
        return {"id": name, "trace_id": "t", "start_time": time, "parent_observation_id": parent}

    root, child = span("a", "2025-06-02 23:59:00"), span("b", "2025-06-03 00:01:00", "a")
    bench.write("raw/2025-06-02.jsonl", jsonl(root))
    bench.write(
        "raw/2025-06-03.jsonl", jsonl(child, span("c", child["start_time"]) | {"trace_id": "u"})
    )
    settings = 'kind = "export"\npreset = "langfuse"\npath = "raw/*"\nexported_on = "filename"'
    workspace = bench.configure(f"{WINDOW.replace('Asia/Shanghai', 'UTC')}[sources.d]\n{settings}")
    assert broken_on(workspace, MONDAY + 2 * DAY) == {}


@pytest.mark.parametrize(("states", "fails"), [(1, False), (3, True)])
def test_one_unreadable_bundle_on_a_quiet_night_is_no_alarm(bench, states, fails):
    day = daily(bench, [9, 9, 9]) + DAY
    rows = [row | {"state": "timeout"} for row in tasks(day - DAY, states)]
    bench.write(f"raw/d/{day}.csv", as_csv(rows))
    broken = broken_on(bench.configure(WINDOW + source("d")), day)
    assert list(broken) == ["max_unreadable_rate"] * fails


def test_a_renamed_key_of_json_reads_in_both_files_as_advised(bench):
    for day, key in {MONDAY: "channel", MONDAY + DAY: "channel_name"}.items():
        rows = [
            {key if name == "channel" else name: row[name] for name in row} for row in tasks(day, 2)
        ]
        bench.write(f"raw/d/{day}.json", json.dumps(rows, default=str))
    broken = broken_on(bench.configure(WINDOW + source("d", path="*")), day + DAY)
    columns = advised_columns(broken["max_missing_columns"]["fix"])
    workspace = bench.configure(WINDOW + source("d", path="*", **columns))
    assert broken_on(workspace, day + DAY) == {}
    assert workspace.sql("SELECT channel FROM population")["channel"].to_list() == ["web"] * 4


def test_a_stray_file_fails_a_night_whose_build_is_unchanged(bench):
    spared = ("README.md", "notes.txt", ".DS_Store", "Thumbs.db", "~$a.csv", "_SUCCESS", "get.sh")
    for name in (*spared, "a.csv.sha256", "a.json", "aged_out.json", "old/b.csv"):
        bench.write(f"raw/{name}", "{}")
    bench.write("raw/a.csv", f"id,ts\na,{INSIDE}\n")
    bench.write("raw/cases.csv", "case_id\nc\n")
    workspace = bench.configure(
        '[window]\ntimezone = "UTC"\ndays = 30\nend = 2026-08-31\n'
        '[sources.d]\nkind = "export"\npath = "raw/a.csv"\nbundles.path = "raw/{task_id}.json"\n'
        'columns = { task_id = "id", created_at = "ts" }\n'
        '[sources.book]\nkind = "catalog"\npath = "raw/cases.csv"'
    )
    before = workspace.nightly()
    bench.write("raw/a (1).csv", "id,ts\n")
    after = workspace.nightly()
    assert (before.passed, after.passed, after.build_id) == (True, False, before.build_id)
    assert 'No source reads "raw/a (1).csv", beside' in as_text(nightly_page(after))


def test_the_failing_files_cause_comes_first(bench):
    files = {
        "2026-08-20.csv": f"id,ts\na,{INSIDE}\nb,2026-08-21 20:00\n",
        "2026-08-21.csv": f"id,ts\na,{INSIDE}\nc,{TOO_EARLY}\n",
    }
    page = as_text(nightly_page(bench.export(files, 'exported_on = "filename"').nightly()))
    first, second = page.split("Why rows leaked\n")[1].splitlines()[:2]
    assert first.startswith("  raw/2026-08-21.csv")
    assert "61 days too far back" in first
    assert second.startswith("  raw/2026-08-20.csv")


def test_the_example_acknowledges_its_unreadable_bundles_and_no_more(example_copy):
    query = "SELECT min(file) FROM bundles WHERE bundle_status = 'readable'"
    (example_copy.path / example_copy.sql(query).item()).unlink()
    broken = broken_on(example_copy, None)
    assert {name: check["value"] for name, check in broken.items()} == {
        "max_unreadable_rate": 31 / 70
    }


def test_repeated_rows_do_not_make_up_for_missing_tasks(bench):
    day = daily(bench, [50, 50]) + DAY
    bench.write(f"raw/d/{day}.csv", as_csv(tasks(day - DAY, 2) * 25))
    check = broken_on(bench.configure(WINDOW + source("d")), day)["min_volume_ratio"]
    assert check["value"] == 2 / 50


@pytest.mark.parametrize(
    ("frozen_for", "count", "broken"), [(0, 24, []), (7, 24, ["max_age_days"]), (7, 2, [])]
)
def test_old_rows_under_todays_name_are_old(bench, frozen_for, count, broken):
    today = datetime.now(ZoneInfo("Asia/Shanghai")).date()
    bench.write(f"raw/d/{today}.csv", as_csv(last_days(today - frozen_for * DAY, 10, count)))
    workspace = bench.configure(WINDOW + source("d", "nightly.max_age_days = 2"))
    assert list(broken_on(workspace, today)) == broken
