from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from goldcase import ConfigError, InputError
from tests.support import INSIDE, fates, jsonl, rows

WEEK = 'timezone = "Asia/Shanghai"\ndays = 7\nend = "latest"'
DATED = 'exported_on = "filename"'


def export_of(*times):
    return "id,ts\n" + "".join(f"r{number},{time}\n" for number, time in enumerate(times))


def test_the_window_is_half_open_and_compares_instants(bench):
    times = {
        "2026-07-31T23:59:59.999999Z": "before_window",
        "2026-08-01T00:00:00Z": "accepted",
        "2026-08-01T06:30:00+08:00": "before_window",
        "2026-07-31T19:30:00-05:00": "accepted",
        "2026-08-30T23:59:59.999999999Z": "accepted",
        "2026-08-31T00:00:00Z": "after_window",
    }
    assert fates(bench.export(export_of(*times))) == dict(enumerate(times.values(), 2))


def test_the_first_reason_that_applies_wins(bench):
    content = f"id,ts\n,never\n,2020-01-01\nb,\nc,never\nd\ne,{INSIDE}\n"
    assert list(dict(sorted(fates(bench.export(content)).items())).values()) == [
        "missing_id",
        "missing_id",
        "missing_timestamp",
        "invalid_timestamp",
        "malformed_row",
        "accepted",
    ]


@pytest.mark.parametrize(
    ("end", "fate"),
    [
        ("2026-11-01T05:00:00Z", "after_window"),
        ("2026-11-01T06:00:00Z", "ambiguous_timestamp"),
        ("2026-11-01T07:00:00Z", "accepted"),
    ],
)
def test_a_repeated_hour_matters_only_when_its_readings_disagree(bench, end, fate):
    # 01:20 in New York is 05:20 UTC, and then 06:20 UTC.
    window = f'timezone = "America/New_York"\ndays = 30\nend = {end}'
    content = export_of("2026-11-01 01:20:00", "2026-03-08 02:20:00")
    assert fates(bench.export(content, window=window)) == {2: fate, 3: "invalid_timestamp"}


def test_days_are_calendar_days_across_a_clock_change(bench):
    window = 'timezone = "America/New_York"\ndays = 2\nend = 2026-03-09'
    report = bench.export(export_of(INSIDE), window=window).compile()
    assert report.window["start"] == "2026-03-07T00:00:00-05:00"
    assert report.window["end"] == "2026-03-09T00:00:00-04:00"


def test_a_dated_file_claims_its_own_days_so_old_rows_age_out(bench):
    files = {
        "2026-08-10.csv": "id,ts\na,2026-08-02 23:59\nb,2026-08-03\n"
        "c,2026-08-10 23:59\nd,2026-08-11\n",
        "2026-08-12.csv": "id,ts\ne,2026-08-04 12:00\nf,2026-08-05\ng,2026-08-12 00:00\n",
    }
    workspace = bench.export(files, DATED, WEEK)
    assert fates(workspace, "id") == {
        "a": "before_window",
        "b": "aged_out",
        "c": "accepted",
        "d": "after_window",
        "e": "before_window",
        "f": "accepted",
        "g": "after_as_of",
    }
    earlier = fates(workspace, "id", as_of="2026-08-10")
    assert (earlier["b"], earlier["c"], earlier["e"]) == (
        "accepted",
        "after_as_of",
        "before_window",
    )
    assert rows(workspace, "SELECT read, leaked FROM ledger") == [(4, 2), (3, 1)]


def test_a_file_that_claims_all_time_never_leaks(bench):
    workspace = bench.export(export_of("2020-01-01", "2030-01-01"), "claims_window = false")
    assert fates(workspace) == {2: "aged_out", 3: "after_as_of"}


def test_today_is_the_date_in_the_windows_zone(bench):
    zone = ZoneInfo("Pacific/Kiritimati")
    window = f'timezone = "{zone}"\ndays = 1\nend = "today"'
    before = datetime.now(zone)
    end = datetime.fromisoformat(
        bench.export(export_of(INSIDE), window=window).compile().window["end"]
    )
    assert before - timedelta(days=1) < end <= datetime.now(zone)
    assert end.isoformat().endswith("T00:00:00+14:00")


@pytest.mark.parametrize(
    "name", ["x-2026-08-16.csv", "20260816_0930.csv", "2026年8月16日.csv", "1786838400000-lf.csv"]
)
def test_the_date_in_a_file_name(bench, name):
    report = bench.export({name: export_of(INSIDE)}, DATED, WEEK).compile()
    assert report.window["end"] == "2026-08-16T00:00:00+08:00"


@pytest.mark.parametrize("name", ["export.csv", "2026-13-01.csv", "2026-07-17_2026-08-16.csv"])
def test_a_name_without_exactly_one_date_is_refused(bench, name):
    with pytest.raises(InputError, match="needs one date"):
        bench.export({name: export_of(INSIDE)}, DATED, WEEK).compile()


@pytest.mark.parametrize(
    ("window", "message"),
    [
        ('days = 7\nend = "latest"', "no export file has a date"),
        ("days = 7", "has no end"),
        ("end = 2026-08-31", "has no days or start"),
        ("start = 2026-09-01\nend = 2026-08-31", "window.start before window.end"),
        ("days = 7\nend = 2026-11-01T01:30:00", "skipped or repeated"),
    ],
)
def test_a_window_that_cannot_be_resolved(bench, window, message):
    with pytest.raises(ConfigError, match=message):
        bench.export(export_of(INSIDE), window=f'timezone = "America/New_York"\n{window}').compile()


def test_the_first_present_column_wins_row_by_row(bench):
    content = jsonl(
        {"id": "a", "event": {"ts": INSIDE}, "ts": "2020-01-01"},
        {"id": "b", "event": {"ts": " "}, "ts": "2020-01-01"},
    )
    columns = 'task_id = "id", created_at = ["event.ts", "ts"]'
    assert fates(bench.export({"a.jsonl": content}, columns=columns)) == {
        1: "accepted",
        2: "before_window",
    }
