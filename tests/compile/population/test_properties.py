"""Random messy exports, against the ledger's rules written out plainly in Python."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from goldcase.compile.population import duplicates
from goldcase.read import text
from tests.support import fates, jsonl, rows


@dataclass(eq=False)
class Row:
    file: date
    id: str
    time: datetime | str
    value: str
    is_malformed: bool
    place: str = ""


def midnight(day, zone):
    return datetime.combine(day, time(), zone).astimezone(timezone(timedelta()))


def random_rows(rng, day, zone):
    for number in range(rng.randrange(20, 60)):
        task = rng.randrange(40)
        # A task mostly keeps its time, which is at or just beside some midnight.
        own = random.Random(task if rng.random() < 0.85 else rng.random())
        instant = midnight(date(2026, 3, 1) + timedelta(days=own.randrange(14)), zone)
        instant += timedelta(microseconds=own.choice([-1, 0, 1, 3_600_000_000]))
        flaw = rng.choice(["id", "blank", "junk", "cut", *[""] * 25]) if number else ""
        when = {"blank": "", "junk": "soon"}.get(flaw, instant)
        yield Row(
            day, "" if flaw == "id" else f"t{task}", when, rng.choice("aaaaaab"), flaw == "cut"
        )


def write(rng, bench, day, records):
    is_csv = rng.random() < 0.5
    name, lines = f"raw/{day}.{'csv' if is_csv else 'jsonl'}", ["id,ts,v\n"] * is_csv
    for row in records:
        spelt = row.time
        if isinstance(spelt, datetime):
            spelt = spelt.astimezone(
                timezone(timedelta(minutes=rng.choice([0, 480, -210])))
            ).isoformat()
        line = f"{row.id},{spelt},{row.value}\n"
        line = line if is_csv else jsonl({"id": row.id, "ts": spelt, "v": row.value})
        lines += ["\n"] * (rng.random() < 0.1) + [line[:9] + "\n" if row.is_malformed else line]
        row.place = f"{name}:{len(lines)}"
    bench.write(name, "".join(lines))


def expected_fates(records, zone, days, end):
    start = midnight(end - timedelta(days=days), zone)
    timed = [r for r in records if r.id and isinstance(r.time, datetime) and not r.is_malformed]
    accepted = set()
    for row in sorted(records, key=lambda row: row.file, reverse=True):
        twins = [other for other in timed if other.id == row.id]
        differing = {o.file for o in twins if (o.time, o.value) != (row.time, row.value)}
        if row.is_malformed or not row.id:
            fate = "malformed_row" if row.is_malformed else "missing_id"
        elif isinstance(row.time, str):
            fate = "invalid_timestamp" if row.time else "missing_timestamp"
        elif row.time < midnight(row.file - timedelta(days=days), zone):
            fate = "before_window"
        elif row.time >= midnight(row.file + timedelta(days=1), zone):
            fate = "after_window"
        elif not start <= row.time < midnight(end, zone):
            fate = "aged_out" if row.time < start else "after_as_of"
        elif row.file in differing:
            fate = "conflicting_duplicate"
        elif max(other.file for other in twins) in differing:
            fate = "superseded"
        else:
            fate = "duplicate" if row.id in accepted else "accepted"
            accepted.add(row.id)
        yield row.place, fate


@pytest.mark.parametrize("seed", range(20))
def test_the_ledger_balances_and_no_accepted_row_is_outside_the_window(bench, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(text, "CHUNK_BYTES", rng.choice([700, 1_000_000]))
    monkeypatch.setattr(duplicates, "_ROWS_AT_ONCE", rng.choice([20, 1_000_000]))
    zone = ZoneInfo(rng.choice(["UTC", "Asia/Shanghai", "America/New_York"]))
    days, end = rng.randrange(4, 10), date(2026, 3, rng.randrange(8, 13))
    records = []
    for day in (date(2026, 3, number) for number in rng.sample(range(8, 14), rng.randrange(1, 4))):
        in_file = list(random_rows(rng, day, zone))
        write(rng, bench, day, in_file)
        records += in_file
    window = f'timezone = "{zone}"\ndays = {days}\nend = {end}'
    workspace = bench.export({}, 'exported_on = "filename"\nkeep_columns = "v"', window)

    assert fates(workspace, "file || ':' || row") == dict(expected_fates(records, zone, days, end))
    written = Counter(row.file for row in records)
    ledger = rows(workspace, "SELECT exported_on, read, accepted + rejected + skipped FROM ledger")
    assert ledger == [(day, count, count) for day, count in sorted(written.items())]
    start, stop = midnight(end - timedelta(days=days), zone), midnight(end, zone)
    assert all(start <= at < stop for (at,) in rows(workspace, "SELECT created_at FROM population"))
