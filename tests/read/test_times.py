import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest

from goldcase import InputError
from goldcase.read.times.parse import read_times
from tests.support import fates, jsonl, rows

# 2026-08-10 is day 20,675 of the epoch: 20,675 x 86,400 = 1,786,320,000.
INSTANTS = {
    "2026-08-10T00:00:00Z": "2026-08-10 00:00",
    "2026-08-10T08:00:00+08:00": "2026-08-10 00:00",
    "2026-08-09 19:00:00-0500": "2026-08-10 00:00",
    "2026-08-10 00:00:00.25+00": "2026-08-10 00:00:00.25",
    "2026-08-10 00:00:00.123456789 UTC": "2026-08-10 00:00:00.123456",
    "2026-08-10 05:30 +05:30": "2026-08-10 00:00",
    "2026-08-10 08:00:00 +0800 CST": "2026-08-10 00:00",
    '"2026-08-10T00:00:00.000Z"': "2026-08-10 00:00",
    "Mon, 10 Aug 2026 00:00:00 GMT": "2026-08-10 00:00",
    "1786320000": "2026-08-10 00:00",
    " 1786320000.5 ": "2026-08-10 00:00:00.5",
    "1786320000001": "2026-08-10 00:00:00.001",
    "1786320000000001": "2026-08-10 00:00:00.000001",
    "1786320000000001999": "2026-08-10 00:00:00.000001",
    "20260810T000000Z": "2026-08-10 00:00",
    # Local times, in Shanghai.
    "2026-08-10T08:00:00": "2026-08-10 00:00",
    "2026-08-10": "2026-08-09 16:00",
    "2026/8/10 8:05": "2026-08-10 00:05",
    "2026年8月10日 下午3:05": "2026-08-10 07:05",
    "２０２６－０８－１０　０８：００": "2026-08-10 00:00",
    "August 10, 2026, 12:00 AM": "2026-08-09 16:00",
    "Aug 10, 2026 @ 08:00:00.000": "2026-08-10 00:00",
    "10-Aug-2026 12:30 pm": "2026-08-10 04:30",
    "20260810": "2026-08-09 16:00",
    "202608100800": "2026-08-10 00:00",
    "20260810080001": "2026-08-10 00:00:01",
    "2026年8月10日 15时05分09秒": "2026-08-10 07:05:09",
    "2026年8月10号下午3点": "2026-08-10 07:00",
    "2026年8月10日 星期一 晚上8点半": "2026-08-10 12:30",
    "2026年8月10日（周一）中午12：05": "2026-08-10 04:05",
    "2026年8月10日 凌晨12点5分": "2026-08-09 16:05",
    "2026年8月10日 8时5分3秒": "2026-08-10 00:05:03",
    "2026/8/10 3:05:00 下午": "2026-08-10 07:05",
    "2026/8/10 下午15:05": "2026-08-10 07:05",
    "10th of August 2026, 3 pm": "2026-08-10 07:00",
    "Mon Aug 10 08:00:00 2026": "2026-08-10 00:00",
    "Mon Aug 10 00:00:00 UTC 2026": "2026-08-10 00:00",
    "Mon Aug 10 2026 08:00:00 GMT+0800 (中国标准时间)": "2026-08-10 00:00",
    "10/Aug/2026:08:00:00 +0800": "2026-08-10 00:00",
    "August 10, 2026 9:00 AM (GMT+9)": "2026-08-10 00:00",
    # A sheet counts 25,569 days to 1970, so 2026-08-10 is its day 46,244.
    "46244": "2026-08-09 16:00",
    "46244.37847": "2026-08-10 01:05",
    "46244,5": "2026-08-10 04:00",
    "46243.999999999993": "2026-08-09 16:00",
    "46244.3333362269": "2026-08-10 00:00:00.25",
}
MISSING = [None, "", " ", "null", "N/A", "待定", "—", "0", "0.0", "0000-00-00 00:00:00"]
MISSING += ["1970-01-01T00:00:00Z", "1970-01-01 08:00:00", "0001-01-01T00:00:00Z"]
INVALID = ["soon", "9:05 AM", "August, 2026, 9 AM", "2026-02-30", "2026-08-10 25:00", "2026-08"]
INVALID += ["26-08-10T00:00:00Z", "2.01812E+11", "17863200", "178632000", "-1786320000", "2026"]
INVALID += [
    "2026-08-10 08:00 CST",
    "2026-08-10T00:00:00+25:00",
    "2026-08-10 13:00 AM",
    "2026-08-1012",
]
INVALID += [
    "2026年8月10日 晚上12点",
    "8月10日",
    "12345",
    "0.5",
    "2026-08-10-12",
    "+262000-01-01T00:00:00Z",
]


def read(texts, zone="Asia/Shanghai", **options):
    frame = pl.DataFrame({"text": texts}, schema={"text": pl.String}).with_row_index("row")
    return read_times(frame, zone, **options).frame


def test_every_spelling_in_one_column():
    texts = [*INSTANTS, *MISSING, *INVALID]
    expected = [datetime.fromisoformat(f"{utc}Z") for utc in INSTANTS.values()]
    expected += ["missing_timestamp"] * len(MISSING) + ["invalid_timestamp"] * len(INVALID)
    found = [instant or why for instant, why in read(texts).select("instant", "reason").rows()]
    assert dict(zip(texts, found, strict=True)) == dict(zip(texts, expected, strict=True))


def test_a_number_that_a_spreadsheet_rounded_says_so():
    assert "rounded by a spreadsheet" in read(["2.01812E+11"])["detail"][0]


@pytest.mark.parametrize("name", ["America/New_York", "Australia/Lord_Howe", "Africa/Cairo"])
def test_local_times_agree_with_zoneinfo(name):
    zone, rng = ZoneInfo(name), random.Random(name)
    year = datetime.fromisoformat("2024-01-01")
    walls = [year + timedelta(minutes=30 * n + rng.randrange(30)) for n in range(366 * 48)]
    expected = []
    for wall in walls:
        early, late = (wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
        expected.append((None, None) if late < early else (early, late if late > early else None))
    found = read([str(wall) for wall in walls], name).select("instant", "second_reading")
    assert found.rows() == expected
    assert found["instant"].null_count() > 0
    assert found["second_reading"].count() > 0


@pytest.mark.parametrize(
    ("text", "time_format", "utc"),
    [
        ("10.08.26 08:00", "%d.%m.%y %H:%M", "2026-08-10 00:00"),
        ("2026081008", "%Y%m%d%H", "2026-08-10 00:00"),
        ("08/10/2026", "%m/%d/%Y", "2026-08-09 16:00"),
        ("10/08/2026 01:00:00.5 +0100", "%d/%m/%Y %H:%M:%S.%f %z", "2026-08-10 00:00:00.5"),
        ("86400", "%s", "1970-01-02 00:00"),
    ],
)
def test_time_format(text, time_format, utc):
    assert read([text], time_format=time_format)["instant"][0] == datetime.fromisoformat(f"{utc}Z")


def test_time_format_leaves_plain_spellings_readable_and_no_other_order():
    texts = ["8/10/26 8:00", "2026-08-10T00:00:00Z", "2026/8/10 8:00", "1786320000", "13/08/2026"]
    assert read(texts, time_format="%m/%d/%y %H:%M")["instant"].to_list() == [
        *[datetime(2026, 8, 10, tzinfo=UTC)] * 4,
        None,
    ]
    assert read(["2026133108"], time_format="%Y%m%d%H")["reason"][0] == "invalid_timestamp"


def test_the_advised_time_format_fits_the_values_and_spares_the_other_files(bench):
    files = {"a.csv": "id,ts\na,8/10/26 10:00\nb,8/13/26 9:00\n", "b.csv": "id,ts\nc,2026-08-05\n"}
    setting = 'time_format = "%m/%d/%y %H:%M"'
    with pytest.raises(InputError, match=f"sources.logs.{setting}$"):
        bench.export(files).compile()
    assert fates(bench.export(files, setting), "id") == dict.fromkeys("abc", "accepted")


@pytest.mark.parametrize(("proof", "month"), [("13/08/2026", 8), ("08/13/2026", 3)])
def test_one_value_settles_the_date_order_of_its_file(bench, proof, month):
    window = 'timezone = "UTC"\nstart = 2026-01-01\nend = 2027-01-01'
    workspace = bench.export(f"id,ts\na,03/08/2026 10:00\nb,{proof}\n", window=window)
    assert fates(workspace) == {2: "accepted", 3: "accepted"}
    assert rows(workspace, "SELECT month(created_at) FROM population WHERE row = 2") == [(month,)]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (["08/08/2026", "03/08/2026"], r'"03/08/2026" \(row 3\) may be day first or month first'),
        (["13/08/2026", "08/13/2026"], "mixes two date orders"),
    ],
)
def test_an_unproved_date_order_asks_for_time_format(bench, times, message):
    workspace = bench.export(f"id,ts\na,{times[0]}\nb,{times[1]}\n")
    with pytest.raises(InputError, match=f"{message}.*\n.*sources.logs.time_format"):
        workspace.compile()


def test_a_file_with_no_usable_time_names_the_field_that_has_one(bench):
    workspace = bench.export(
        {"a.jsonl": jsonl({"id": "a", "ts": "", "event": {"at": 1786320000000}})}
    )
    with pytest.raises(InputError, match=r'no usable time in "ts".*\n.*= \["ts", "event.at"\]'):
        workspace.compile()


@pytest.mark.parametrize(
    ("names", "half"),
    [
        (("November", "Monday"), "PM"),
        (("Nov", "Mon"), "PM"),
        (("十一月", "星期一"), "下午"),
        (("11月", "周一"), "下午"),
        (("11月", "週一"), "下午"),
    ],
)
def test_every_metabase_style_is_read(names, half):
    month, weekday = names
    dates = [f"{month} 16, 2026", f"16 {month}, 2026", f"{weekday}, {month} 16, 2026"]
    dates += [
        date.replace("/", separator) for date in ("2026/11/16", "16/11/2026") for separator in "/-."
    ]
    clocks = {
        "": "00:00",
        f", 9 {half}": "21:00",
        f", 9:30 {half}": "21:30",
        f", 12:30:01\u202f{half}": "12:30:01",
        f", 9:30:01.123 {half}": "21:30:01.123",
        ", 21:30": "21:30",
    }
    expected = {
        date + clock: datetime.fromisoformat(f"2026-11-16 {time}Z")
        for date in dates
        for clock, time in clocks.items()
    }
    texts = pl.DataFrame({"text": list(expected)}).with_row_index("row")
    assert dict(zip(expected, read_times(texts, "UTC").frame["instant"], strict=True)) == expected
