from goldcase.read.samples import possible_times
from goldcase.report.layout import as_text
from goldcase.report.readiness import screen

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
