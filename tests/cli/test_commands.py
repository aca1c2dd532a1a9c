import json

import pytest

from goldcase import __version__
from goldcase.core.file_hashes import sha256_of
from tests.support import goldcase

COUNT = "SELECT sum(read) AS n, min(exported_on) AS day FROM ledger WHERE source = 'dashboard'"


def test_version():
    assert goldcase("--version").stdout == f"goldcase {__version__}\n"


def test_a_new_workspace_compiles_and_init_overwrites_nothing(tmp_path):
    assert goldcase("init", cwd=tmp_path).returncode == 0
    assert "max_age_days" in (tmp_path / "goldcase.toml").read_text()
    result = goldcase("compile", cwd=tmp_path / "raw/exports")
    assert (result.returncode, "has no sources" in result.stderr) == (0, True)
    again = goldcase("init", "--example", cwd=tmp_path)
    assert (again.returncode, "already exists" in again.stderr) == (2, True)
    assert not (tmp_path / "raw/bundles").exists()


def test_status_in_each_format(example_copy, bench):
    def status(form):
        return bench.run("status", "--format", form).stdout

    assert status("json") == (bench.root / "reports/readiness.json").read_text()
    assert status("md") in (bench.root / "reports/readiness.md").read_text()
    assert "## Missingness in dashboard" in status("md")
    assert status("csv").splitlines()[1] == "routing,6,0,6,0,0"


def test_sql_takes_a_query_a_file_or_standard_input(example_copy, bench):
    file = bench.write("q.sql", f"\ufeff-- rows read\r\n{COUNT};\r\n")
    for arguments in ([COUNT], [file], ["--file", file], ["-"]):
        result = bench.run("sql", "--format", "json", *arguments, input=COUNT)
        assert json.loads(result.stdout) == [{"n": 368, "day": "2026-08-16"}]


def test_the_known_leak_passes_the_nightly_job_and_one_more_row_fails_it(example_copy, bench):
    assert bench.run("nightly").returncode == 0
    with (bench.root / "raw/exports/dashboard-2026-08-16.csv").open("a") as export:
        export.write("T999,2026-07-01T00:00:00Z,web,note,done,,\n")
    changed = bench.run("verify")
    assert (changed.returncode, "dashboard-2026-08-16.csv has changed" in changed.stdout) == (
        1,
        True,
    )
    result = bench.run("nightly")
    assert result.returncode == 1
    assert "max_leaked_rows is 51" in result.stdout
    assert example_copy.status().ledger[0]["leaked"] == 52


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("goldcase.toml", "[windw]", 'Did you mean "window"'),
        ("raw/catalogs/real.json", '{"cases": [{', "real.json:1:13 is cut off"),
        (
            "raw/exports/2026-08-17.csv",
            "id,created_at,sent\na,,2026-08-15T10:00:00Z\n",
            "no usable time",
        ),
    ],
)
def test_bad_input_exits_2_and_alters_nothing(example_copy, bench, name, content, message):
    def files():
        found = (
            path
            for folder in ("raw", "compiled", "reports")
            for path in (bench.root / folder).rglob("*")
        )
        return {path: sha256_of(path) for path in found if path.is_file()}

    bench.write(name, content)
    before = files()
    result = bench.run("compile")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert files() == before
    assert bench.run("status").returncode == 0


def test_debug_shows_the_traceback(tmp_path):
    result = goldcase("-C", tmp_path, "--debug", "status")
    assert (result.returncode, "Traceback" in result.stderr) == (2, True)
