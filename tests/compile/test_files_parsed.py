from goldcase.read.samples import possible_times
from goldcase.report.layout import as_text
from goldcase.report.readiness import screen
from tests.support import rows

CONFIG = """
[window]
timezone = "UTC"
days = 5
end = 2026-08-11
[sources.prod]
kind = "export"
path = "raw/*.csv"
"""


def write_export(bench, number):
    bench.write(f"raw/{number}.csv", f"task_id,created_at\nt{number},2026-08-10T00:00:00Z\n")


def test_a_compile_says_how_many_files_it_parsed(bench):
    workspace, said = bench.configure(CONFIG), []
    for new in (range(100), [100], []):  # a hundred go to worker processes
        for number in new:
            write_export(bench, number)
        report = workspace.compile()
        said += [line for line in as_text(screen(report)).splitlines() if "Parsed" in line]
    assert [line.strip() for line in said] == [
        "Parsed 100 files; 0 came from the cache.",
        "Parsed 1 file; 100 came from the cache.",
        "Parsed 0 files; 101 came from the cache.",
    ]
    assert sum(row["accepted"] for row in report.ledger) == 101


def test_a_path_with_a_date_in_it_is_not_parsed_as_a_time():
    samples = {"bundle": ["traces/2026-08-01/t1.json"], "ended": ["2026-08-01 9:05 p.m"]}
    assert possible_times(samples) == ["ended"]


def test_many_small_files_share_a_part_and_keep_their_own_accounts(bench):
    for number in range(120):
        note = "ann@gullwing.org" if number == 60 else "fine"
        lines = [f"t{number},2026-08-10T00:00:00Z,{note}", "first,2026-08-09T00:00:00Z,fine"]
        lines += ["untimed,,fine"] * (number % 2)
        bench.write(f"raw/{number:03}.csv", "\n".join(["task_id,created_at,note", *lines, ""]))
    workspace = bench.configure(CONFIG + 'keep_columns = ["note"]')
    ledger = sorted(workspace.compile().ledger, key=lambda row: row["file"])
    assert [row["read"] for row in ledger] == [2, 3] * 60
    assert [row["accepted"] for row in ledger] == [1] * 119 + [2]  # the newest copy is accepted
    assert rows(workspace, "SELECT file, note FROM population WHERE note <> 'fine'") == [
        ("raw/060.csv", "[email]")
    ]
    assert len(list((bench.root / "compiled/current/population.parquet").iterdir())) == 1
