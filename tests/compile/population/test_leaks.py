import pytest

from tests.support import AUGUST, INSIDE, TOO_EARLY

SHANGHAI = AUGUST.replace("UTC", "Asia/Shanghai")


def causes(workspace):
    return {row["cause"]: row["detail"] for row in workspace.compile().leak_causes}


@pytest.mark.parametrize(
    ("window", "times", "expected"),
    [
        (
            SHANGHAI,
            ["2026-08-31 00:10", "2026-08-31 07:59"],
            {"zone_offset": "8 hours after the end"},
        ),
        (
            SHANGHAI,
            ["2026-07-31 16:00", "2026-07-31 23:00"],
            {"zone_offset": "8 hours before the start"},
        ),
        (AUGUST, ["2026-07-31 16:30"], {"zone_offset": "8 hours before the start"}),
        (
            SHANGHAI,
            ["2026-08-31 03:00", "2026-08-31 23:59"],
            {"inclusive_end": "all 2 leaked rows"},
        ),
        (SHANGHAI, ["2026-08-31", "2026-08-31"], {"inclusive_end": "exactly at the end"}),
        (AUGUST, ["2026-08-31 04:30"], {"inclusive_end": "2026-08-31", "zone_offset": "5 hours"}),
        (SHANGHAI, ["2026-07-31 23:00", "2026-08-31 01:00"], {}),
        (
            SHANGHAI,
            ["2026-07-31 23:00", "2026-07-20 01:00"],
            {"early_start": "12 days too far back, to 2026-07-20"},
        ),
        (SHANGHAI, ["2026-09-01 00:00"], {"late_end": "2 days too far, to 2026-09-01"}),
        (SHANGHAI, [], {}),
    ],
)
def test_leaks_that_keep_to_an_edge(bench, window, times, expected):
    content = "id,ts\n" + "".join(f"r{n},{time}\n" for n, time in enumerate([INSIDE, *times]))
    found = causes(bench.export(content, window=window))
    assert found.keys() == expected.keys()
    assert all(words in found[cause] for cause, words in expected.items())


@pytest.mark.parametrize(
    ("updated", "is_the_filter"),
    [
        (["2026-08-11", "2026-08-02", "2026-08-30"], True),
        (["2026-08-11", "2026-08-02", "2026-06-02"], False),
        (["2026-09-11", "2026-08-02", "2026-08-30"], False),
        (["2026-08-11", "2026-08-02", ""], False),
        (["2026-08-30"] * 3, False),  # the time of the export, which no filter was on
    ],
)
def test_a_filter_on_another_column(bench, updated, is_the_filter):
    lines = zip("abc", [INSIDE, TOO_EARLY, "2026-07-01"], updated, strict=True)
    found = causes(bench.export("id,ts,updated_at\n" + "\n".join(map(",".join, lines))))
    assert list(found) == ["other_column" if is_the_filter else "early_start"]
    assert ('columns.created_at = "updated_at"' in "".join(found.values())) == is_the_filter


def test_numbers_in_text_are_no_other_times(bench):
    content = f"id,ts,text\ntask-12345,{INSIDE},第123456位联系人\ntask-23456,{TOO_EARLY},in 2026\n"
    assert list(causes(bench.export(content))) == ["early_start"]


def test_a_file_from_another_period_says_which(bench):
    workspace = bench.export(f"id,ts\na,{TOO_EARLY}\nb,2026-06-09\n")
    assert "2026-06-01 to 2026-06-09" in causes(workspace)["other_period"]


def test_the_cause_is_in_every_report(bench):
    bench.export(f"id,ts\na,{INSIDE}\nb,2026-08-31 20:00\n")
    outputs = [bench.run(command).stdout for command in ("nightly", "status")]
    outputs += [
        (bench.root / f"reports/readiness.{kind}").read_text() for kind in ("md", "json", "html")
    ]
    assert all("last day is inclusive" in output for output in outputs)
