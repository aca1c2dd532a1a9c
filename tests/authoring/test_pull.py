"""`pull`, against stand-ins that the vendors' SDKs accept and against moto's S3 server."""

import gzip
import json
import sys
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from goldcase import ConfigError, InputError
from goldcase.authoring.pull import job, paging
from goldcase.authoring.pull.periods import lacking_periods
from goldcase.compile.population.window import TimeRange
from tests.services import KEYS, SECRET, pull_table, serving, span
from tests.support import rows

WINDOW = '[window]\ntimezone = "UTC"\ndays = 2\nend = 2026-08-12\n'
each_service = pytest.mark.parametrize("name", ["langfuse", "langsmith", "phoenix"])


def at(day, hour=0):
    return datetime(2026, 8, day, hour, tzinfo=UTC)


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr(paging, "sleep", (waited := []).append)
    return waited


@pytest.fixture
def service(monkeypatch, waits):
    for key, value in KEYS.items():
        monkeypatch.setenv(key, value)
    monkeypatch.setattr(job, "now", lambda: at(12, 2))
    with serving() as found:
        yield found


def pulling(bench, service, name):
    service.spans = [
        span(name, f"t{day}{hour}", at(day, hour).isoformat(), "谁? 12345678901234567890.10")
        for day in (9, 10, 11)
        for hour in (0, 5, 9, 14, 23)
    ]
    service.spans.append(
        span(name, "t115", at(11, 6).isoformat(), name="child", parent="t115-root")
    )
    return bench.configure(WINDOW + pull_table(name, service.url))


def pulled(bench):
    files = sorted((bench.root / "raw/exports/prod").iterdir())
    return {file.name: list(map(json.loads, file.read_text().splitlines())) for file in files}


@each_service
def test_every_page_is_saved_as_it_was_given_and_compiles(bench, service, name):
    workspace = pulling(bench, service, name)
    assert [row["rows"] for row in workspace.pull().files] == [5, 6]
    assert pulled(bench) == {
        "2026-08-10+050h.jsonl": service.spans[5:10],
        "2026-08-11+026h.jsonl": service.spans[10:],
    }
    assert workspace.pull().files == []
    assert workspace.nightly().passed
    assert rows(workspace, "SELECT bundle_status, count(*) FROM population GROUP BY 1") == [
        ("readable", 10)
    ]
    assert rows(workspace, "SELECT record_id, reason FROM skipped") == [("t115", "child_span")]
    files = filter(Path.is_file, bench.root.rglob("*"))
    assert [file for file in files if SECRET.encode() in file.read_bytes()] == []


@each_service
def test_empty_repeated_and_cut_off_pages_and_passing_errors_lose_nothing(
    bench, service, waits, name
):
    workspace = pulling(bench, service, name)
    service.faults = [None, "empty", "repeated", (429, "7"), 500, "cut", "short"]
    workspace.pull()
    assert waits == [7, 1, 2, 4]
    workspace.compile()
    assert rows(workspace, "SELECT count(*) FROM population") == [(10,)]
    assert rows(workspace, "SELECT count(*) FROM skipped WHERE reason = 'duplicate'") == [(2,)]


@each_service
@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ([500] * 5, "answered 500, in 5 tries"),
        (["cut"] * 5, "no whole reply came"),
        (["circle"], "round in a circle"),
        ([(429, "86400")], "a wait of 86,400 s"),
        ([404], "answered 404"),
    ],
)
def test_a_failed_day_leaves_no_file_and_the_next_pull_goes_on(bench, service, name, faults, cause):
    workspace = pulling(bench, service, name)
    service.faults = [None] * 4 + faults
    with pytest.raises(InputError, match=cause):
        workspace.pull()
    assert list(pulled(bench)) == ["2026-08-10+050h.jsonl"]
    service.asked.clear()
    assert [row["rows"] for row in workspace.pull().files] == [6]
    assert {start for start, *_ in service.asked} == {at(11)}


@each_service
def test_a_refused_key_fails_the_night_unquoted_and_leaves_the_build(
    bench, service, name, monkeypatch
):
    workspace = pulling(bench, service, name)
    build_id = workspace.nightly().build_id
    for key in KEYS:
        monkeypatch.setenv(key, "wrong-key")
    monkeypatch.setattr(job, "now", lambda: at(13, 2))
    with pytest.raises(InputError, match=r"refused the keys \(401\)") as caught:
        workspace.nightly("2026-08-13")
    assert ("wrong-key" in str(caught.value), workspace.status().build_id) == (False, build_id)


def test_the_night_judges_yesterday_while_today_is_pulled_in_part(bench, service, monkeypatch):
    now = datetime.now(UTC)
    monkeypatch.setattr(job, "now", lambda: now)
    service.spans = [span("phoenix", "t", (now - timedelta(days=1)).isoformat())]
    window = WINDOW.replace("2026-08-12", '"latest"')
    checks = bench.configure(window + pull_table("phoenix", service.url)).nightly().checks
    (files,) = (row["files"] for row in checks if row["check"] == "max_rejected_rate")
    assert any(f"{now - timedelta(days=1):%F}" in name for name in files)


def test_retry_after_may_be_a_date(bench, service, waits):
    service.faults = [(429, format_datetime(datetime.now(UTC) + timedelta(minutes=10), True))]
    pulling(bench, service, "phoenix").pull()
    assert waits == [pytest.approx(600, abs=120)]


def test_late_spans_are_fetched_again_and_a_quiet_day_is_an_empty_file(bench, service, monkeypatch):
    workspace = pulling(bench, service, "phoenix")
    workspace.pull()
    service.spans.append(span("phoenix", "late", at(11, 22).isoformat()))
    monkeypatch.setattr(job, "now", lambda: at(13, 2))
    assert [(row["start"], row["rows"]) for row in workspace.pull(as_of="2026-08-13").files] == [
        ("2026-08-11T20:00:00+00:00", 2),
        ("2026-08-12T00:00:00+00:00", 0),
    ]
    workspace.compile("2026-08-13")
    assert rows(
        workspace, "SELECT count(*), count(*) FILTER (task_id = 'late') FROM population"
    ) == [(6, 1)]


def test_a_day_is_the_windows_own_even_when_the_clocks_change():
    zone = ZoneInfo("America/New_York")
    edges = [datetime(2026, 11, 1, 4, tzinfo=UTC), datetime(2026, 11, 2, 5, tzinfo=UTC)]
    now = edges[1] + timedelta(hours=6)
    (period,) = lacking_periods(TimeRange(*edges), zone, [], 6, now)
    assert (period.stamp, [period.start, period.end]) == ("2026-11-01+031h", edges)
    later = now + timedelta(days=9)
    assert list(lacking_periods(TimeRange(*edges), zone, [period.stamp], 6, later)) == []


def test_a_command_is_run_for_each_day_and_its_failure_leaves_nothing(bench):
    script = "import sys; print('id,created_at'); print(sys.argv[1] + ',' + sys.argv[1]); "
    script += "sys.exit('-11T' in sys.argv[1])"
    command = json.dumps([sys.executable, "-c", script, "{start}"])
    table = '[sources.prod]\nkind = "export"\npath = "raw/logs-*.csv"\ncolumns.task_id = "id"\n'
    table += f"pull.command = {command}"
    workspace = bench.configure(WINDOW + table)
    with pytest.raises(InputError, match="exited with 1 for 2026-08-11"):
        workspace.pull()
    assert [file.name[:16] for file in (bench.root / "raw").iterdir()] == ["logs-2026-08-10+"]
    assert workspace.compile().ledger[0]["accepted"] == 1


@pytest.fixture
def bucket(monkeypatch):
    import s3fs
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://{}:{}".format(*server.get_host_and_port()))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for key in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(key, SECRET)
    store = s3fs.S3FileSystem(skip_instance_cache=True)
    store.mkdir("logs")
    yield store
    server.stop()


def test_s3_files_are_copied_once_and_again_if_they_change(bench, bucket):
    def csv(name, day, channel="web"):
        return f"id,created_at,channel\n{name},{at(day, 9).isoformat()},{channel}\n".encode()

    bucket.pipe("logs/a/2026-08-01_to_2026-08-10.csv.gz", gzip.compress(csv("a", 10)))
    bucket.pipe("logs/year=2026/month=8/day=11/part.csv", csv("b", 11))
    bucket.pipe("logs/year=2026/month=7/day=1/part.csv", csv("too old", 1))
    table = '[sources.prod]\nkind = "export"\ncolumns.task_id = "id"\nkeep_columns = ["channel"]\n'
    workspace = bench.configure(WINDOW + table + 'pull.from = "s3://logs/**/*.csv*"')
    assert [len(workspace.pull().files) for _ in range(2)] == [2, 0]
    bucket.pipe("logs/year=2026/month=8/day=11/part.csv", csv("b", 11, "app"))
    assert len(workspace.pull().files) == 1
    workspace.compile()
    assert rows(workspace, "SELECT task_id, channel FROM population") == [
        ("a", "web"),
        ("b", "app"),
    ]
    with pytest.raises(InputError, match="no file matches"):
        bench.configure(WINDOW + table + 'pull.from = "s3://logs/*.jsonl"').pull()


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('pull.from = "langfuze"', 'Did you mean "langfuse"'),
        ('pull.from = "phoenix"', "phoenix needs one"),
        ('pull = { from = "s3://a/*", project = "p" }', "no effect"),
        ('pull = { from = "langfuse", url = "http://me:key@127.0.0.1" }', "pull.url"),
        (
            'path = "raw/a.csv"\npreset = "otlp"\npull.command = ["true"]',
            "would not match the file",
        ),
        ('pull.command = ["true"]', "only their ids can tell"),
        ('path = "raw/a.csv"', "no source says where"),
    ],
)
def test_mistakes_are_named(bench, table, cause):
    with pytest.raises(ConfigError, match=cause):
        bench.configure(f'{WINDOW}[sources.prod]\nkind = "export"\n{table}').pull()
