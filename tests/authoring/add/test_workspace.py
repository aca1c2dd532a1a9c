"""What `add` does to raw/ and goldcase.toml, and the command itself."""

import gzip
import json
import os
import pty
import shlex
import subprocess
import sys
import tomllib
from datetime import UTC, datetime, timedelta

import pytest

from goldcase import ConfigError, InputError, Workspace
from tests.support import INSIDE, fates, goldcase

EXPORT = f"id,ts\r\na,{INSIDE}\r\n"
CATALOG = "id,question\nc,Who?\n"
TWO_TIMES = f"id,opened,closed\na,{INSIDE},2026-09-09\n"


def sources(desk):
    return tomllib.loads(desk.config.read_text())["sources"]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_the_file_is_copied_verbatim_and_the_config_only_grows(desk, encoding, newline):
    text = desk.config.read_text() + "\n# 我的注释, with no line end"
    desk.config.write_bytes(before := text.replace("\n", newline).encode(encoding))
    content = gzip.compress(EXPORT.encode("utf-16"))
    desk.add('导出 [1] "x".csv.gz', content)
    assert (desk.workspace.path / 'raw/exports/导出 [1] "x".csv.gz').read_bytes() == content
    after = desk.config.read_bytes()
    assert after.startswith(before)
    assert after.decode(encoding).count("\n") == after.decode(encoding).count(newline)
    assert desk.query("SELECT source, accepted FROM ledger") == [("导出_1_x", 1)]


def test_sources_in_an_inline_table_can_be_added_to(desk):
    desk.config.write_text('sources = {}  # none yet\n[window]\ntimezone = "UTC"\n')
    desk.add("a.csv", CATALOG)
    assert ("# none yet" in desk.config.read_text(), list(sources(desk))) == (True, ["a"])


def test_adding_again_changes_nothing_and_a_file_in_raw_stays_there(desk):
    inside = desk.bench.write("evals/raw/mine/b.csv", CATALOG)
    paths = [desk.file("a.csv", EXPORT), inside, desk.file("~$a.xlsx", "lock")]
    first = desk.workspace.add(*paths)
    before = desk.config.read_bytes()
    again = desk.workspace.add(*paths)
    assert [row["action"] for row in first.sources + again.sources] == ["added"] * 2 + [
        "unchanged"
    ] * 2
    assert (desk.config.read_bytes(), desk.raw()) == (
        before,
        ["raw/exports/a.csv", "raw/mine/b.csv"],
    )


def test_if_one_file_fails_none_is_added(desk):
    before = desk.config.read_bytes()
    with pytest.raises(InputError):
        desk.workspace.add(desk.file("a.csv", EXPORT), desk.file("b.csv", TWO_TIMES))
    assert (desk.config.read_bytes(), desk.raw()) == (before, [])


def test_dated_exports_pile_up_in_one_source_without_another_question(desk):
    desk.add("tasks-2026-08-15.csv", TWO_TIMES, time_column="opened")
    assert desk.add("tasks-2026-08-16.csv", TWO_TIMES)["action"] == "joined"
    desk.bench.write("evals/raw/exports/tasks-2026-08-17.csv", TWO_TIMES)
    assert desk.query("SELECT source, sum(accepted), sum(skipped) FROM ledger GROUP BY 1") == [
        ("tasks", 1, 2)
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["export.csv", "export (1).csv"],
        ["export.csv", "again/export.csv"],
        [f"178690000000{n}-lf-traces-export-cmobegllz0071ad07uzr7gkj{n}.csv" for n in (1, 2)],
    ],
)
def test_a_later_download_joins_its_source_and_overwrites_nothing(desk, names):
    for number, name in enumerate(names):
        desk.add(name, f"id,timestamp\nsame,{INSIDE}\nr{number},{INSIDE}\n")
    assert [len(source["path"]) for source in sources(desk).values()] == [2]
    assert desk.query("SELECT task_id FROM population ORDER BY 1") == [("r0",), ("r1",), ("same",)]


def test_downloads_of_different_queries_are_kept_apart(desk):
    for number, column in enumerate(["Question", "Amount"]):
        desk.add(f"query_result ({number}).csv", f"ID,{column},Created At\n1,x,{INSIDE}\n")
    assert desk.query("SELECT accepted FROM ledger") == [(1,), (1,)]


def test_downloads_without_ids_that_overlap_are_refused(desk):
    desk.add("load.csv", f"Time,n\n{INSIDE},1\n")
    with pytest.raises(InputError, match="overlap in time"):
        desk.add("load (1).csv", f"Time,n\n{INSIDE},1\n2026-08-11,2\n")
    assert desk.add("load (2).csv", "Time,n\n2026-08-11,2\n")["action"] == "joined"


def test_a_fresh_downloads_rows_of_today_are_no_leaks(bench):
    now = datetime.now(UTC)
    # A zone in which it is about noon, so that the date cannot change under the test.
    workspace = Workspace.init(bench.root / "evals", timezone=f"Etc/GMT{now.hour - 12:+}")
    times = [now, now - timedelta(days=3), now - timedelta(days=40)]
    workspace.add(
        bench.write("a.csv", "id,ts\n" + "".join(f"{n},{at}\n" for n, at in enumerate(times)))
    )
    assert fates(workspace, "id") == {"0": "after_as_of", "1": "accepted", "2": "before_window"}


def test_a_new_version_of_a_catalog_is_not_added_beside_the_old(desk):
    desk.add("a.csv", CATALOG)
    with pytest.raises(InputError, match=r"raw/catalogs/a\.csv exists, with other content"):
        desk.add("a.csv", CATALOG + "d,Why?\n")
    with pytest.raises(InputError, match=r"raw/catalogs/a\.csv exists, with other content"):
        desk.add("a (1).csv", CATALOG + "d,Why?\n")
    assert (desk.workspace.path / "raw/catalogs/a.csv").read_text() == CATALOG


def test_a_file_is_kept_out_of_the_glob_of_a_source_that_could_not_read_it(example_copy, bench):
    before = example_copy.status().ledger
    (found,) = example_copy.add(bench.write("other.csv", EXPORT)).sources
    assert found["file"] == "raw/other/other.csv"
    assert [row for row in example_copy.compile().ledger if row["source"] != "other"] == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "catalogue"}, 'Did you mean "catalog"'),
        ({"name": "a"}, "sources.a exists"),
        ({"settings": {"sheat": "x"}}, '--set sheat: unknown key\n  Did you mean "sheet"'),
        ({"settings": {"timezone": "Mars"}}, "--set timezone: "),
    ],
)
def test_a_wrong_option_is_explained(desk, options, message):
    desk.add("a.csv", CATALOG)
    with pytest.raises(ConfigError, match=message):
        desk.add("b.csv", EXPORT, **options)


def test_a_file_outside_the_window_says_which_end_would_hold_it(desk):
    (warning,) = desk.workspace.add(desk.file("a.csv", "id,ts\na,2026-03-09 10:00\n")).warnings
    assert "end = 2026-03-10" in warning


def test_the_command_shows_its_guesses_and_its_advice_can_be_pasted(desk):
    def run(*arguments):
        return goldcase("add", *arguments, cwd=desk.workspace.path, stdin=subprocess.DEVNULL)

    path = desk.file("a.csv", TWO_TIMES.replace("opened", "$open ed"))
    refused = run(path)
    assert (refused.returncode, '"$open ed", "closed"' in refused.stderr) == (2, True)
    advice = shlex.split(refused.stderr.partition("as in")[2])
    shown = run(path, *advice, "--set", "keep_columns=['closed']", "--set", "header_row=1").stdout
    assert f'created_at  $open ed  "{INSIDE}"' in shown
    assert sources(desk)["a"]["keep_columns"] == ["closed"]
    assert json.loads(run(path, "--format", "json").stdout)["sources"][0]["action"] == "unchanged"


def test_on_a_terminal_it_asks(desk):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"9\n2\n")
    command = [sys.executable, "-m", "goldcase", "-C", desk.workspace.path, "add"]
    result = subprocess.run(
        [*command, desk.file("a.csv", TWO_TIMES)], stdin=terminal, capture_output=True, timeout=120
    )
    os.close(keyboard)
    os.close(terminal)
    assert result.stderr.count(b"Choose 1 or 2") == 2
    assert sources(desk)["a"]["columns"]["created_at"] == "closed"
