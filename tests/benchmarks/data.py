"""Write the benchmark's workspaces. All of it is invented:  data.py KIND FOLDER SIZE"""

import json
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

import polars as pl

from tests.benchmarks.peers import END, START

WINDOW = f'[window]\ntimezone = "UTC"\nstart = {START}\nend = {END}\n'
EXPORT = """
[sources.dashboard]
kind = "export"
path = "raw/export*"
columns = { task_id = "id" }
strata = ["channel", "task_type"]
keep_columns = ["status", "latency_ms", "request"]
"""
OFFSETS = {"Z": 0, "+08:00": 8, "-05:00": -5}
FILES = 30

SURNAMES, GIVEN = "沈顾卫陆程许韩唐宋江温谢乔苏秦", "砚秋闻笙长风知远清和景行若溪望舒云深"
COMPANIES = ["浮岛科技", "栖梧资本", "Gullwing Maps", "Larkspur Robotics", "青岚数据", "Tern Labs"]
TITLES = ["CEO", "产品经理", "Staff Engineer", "合伙人", "Head of Sales", "研究员"]
CITIES = ["上海", "北京", "Singapore", "深圳", "London"]


def export(rows, leaked_days=5):
    """Seven columns, with times in three offsets. Five leaked days of 35 are 14%."""

    def draw(seed, below):
        return (pl.col("number").hash(seed) % below).cast(pl.Int64)

    def one_of(seed, options):
        return draw(seed, len(options)).replace_strict(dict(enumerate(options)))

    first, last = map(datetime.fromisoformat, (START, END))
    seconds = int((last - first).total_seconds()) + leaked_days * 86_400
    local = pl.lit(last) + pl.duration(
        seconds=-1 - draw(1, seconds), hours=one_of(2, list(OFFSETS.values()))
    )
    numbers = pl.LazyFrame().select(number=pl.int_range(rows))
    return numbers.select(
        id=pl.format("task-{}", "number"),
        created_at=local.dt.strftime("%Y-%m-%dT%H:%M:%S") + one_of(2, list(OFFSETS)),
        channel=one_of(3, ["wechat", "app", "web", "email"]),
        task_type=one_of(4, ["person", "note", "reminder"]),
        status=one_of(5, ["done", "done", "done", "failed"]),
        latency_ms=draw(6, 9_000),
        request=pl.format(
            "帮我查一下第{}位联系人{}", draw(7, 1_000_000), one_of(8, ["", "的公司", ", thanks"])
        ),
    )


def csv(root, rows):
    export(rows).sink_csv(root / "raw/export.csv")
    return EXPORT


def digits(root, rows):
    """The same export with what makes a privacy scan work: long runs of digits, and paths."""
    number = pl.col("id").str.strip_prefix("task-").str.zfill(9)
    export(rows).with_columns(
        id="task-" + number,
        request=pl.format("{} order {}", "request", number.hash(9) % 90_000_000 + 10_000_000),
        bundle=pl.format("traces/{}/task-{}.json", pl.col("created_at").str.head(10), number),
    ).sink_csv(root / "raw/export.csv")
    return EXPORT.replace('"request"]', '"request", "bundle"]')


def duplicates(root, rows):
    """Each id comes about 33 times, so that 97% of the rows are repeats."""
    repeated = pl.format("task-{}", pl.col("id").hash(9) % (rows * 3 // 100))
    export(rows, leaked_days=0).with_columns(id=repeated).sink_csv(root / "raw/export.csv")
    return EXPORT


def small_files(root, rows):
    for number, part in enumerate(export(rows).collect().iter_slices(50)):
        part.write_csv(root / f"raw/export-{number}.csv")
    return EXPORT


def _conversations(count):
    """Yield each trace's id, time and input, which is 5 to 200 KB of prose with some numbers."""
    draws = random.Random(1)
    words = [
        "".join(draws.choices("abcdefghilmnoprstu", k=draws.randint(2, 9))) for _ in range(5_000)
    ]
    words += [*COMPANIES, *CITIES, "2026-08-01", "12.50", "order 4471", "https://example.com/a/b"]
    lines = [" ".join(draws.choices(words, k=16)).capitalize() + "." for _ in range(20_000)]
    for number in range(count):
        time = datetime.fromisoformat(START) + timedelta(seconds=draws.randrange(30 * 86_400))
        size = 5_000 * 40 ** draws.random()
        yield f"{number + 1:032x}", time, "\n".join(draws.choices(lines, k=int(size / 107)))


def long_rows(root, count):
    with (root / "raw/export.jsonl").open("w", encoding="utf-8") as stream:
        for trace_id, time, text in _conversations(count):
            asked = {"messages": [{"role": "user", "content": text}]}
            row = {"id": trace_id, "created_at": time.isoformat(), "input": asked}
            print(json.dumps(row, ensure_ascii=False), file=stream)
    return EXPORT.partition("strata")[0]


def long_rows_kept(root, count):
    return long_rows(root, count) + 'keep_columns = ["input"]\n'


def otlp(root, count):
    """The same traces as a collector's file has them: a root span and two children on a line."""
    with (root / "raw/export.jsonl").open("w", encoding="utf-8") as stream:
        for trace_id, time, text in _conversations(count):
            start, half = int(time.timestamp()) * 10**9, len(text) // 2
            spans = [
                {"traceId": trace_id, "spanId": f"{at + 1:016x}", "name": name}
                | ({"parentSpanId": f"{1:016x}"} if at else {})
                | {"startTimeUnixNano": str(start + at), "endTimeUnixNano": str(start + 10**9)}
                | {"attributes": [{"key": "input.value", "value": {"stringValue": given}}]}
                for at, (name, given) in enumerate(
                    [("agent", text[:half]), ("search", text[:80]), ("llm", text[half:])]
                )
            ]
            request = {"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": spans}]}]}
            print(json.dumps(request, ensure_ascii=False), file=stream)
    return (
        '[sources.prod]\nkind = "export"\npath = "raw/export*"\npreset = "otlp"\nunit = "trace"\n'
    )


def jsonl(root, rows):
    export(rows).sink_ndjson(root / "raw/export.jsonl")
    return EXPORT


def malformed_csv(root, rows):
    """A row that is short, one that is long, and one with a quote that is never closed."""
    faults = (
        lambda line: b",".join(line.split(b",")[:4]),
        lambda line: line + b",surplus",
        lambda line: line.replace(b'"', b"").replace(",帮".encode(), ',"帮'.encode()),
    )
    return _damaged(csv(root, rows), root / "raw/export.csv", faults)


def malformed_jsonl(root, rows):
    """A line that is cut off, one that is not JSON, and one that lacks a comma."""
    faults = (
        lambda line: line[:60],
        lambda line: b"upstream timed out",
        lambda line: line.replace(b",", b" ", 1),
    )
    return _damaged(jsonl(root, rows), root / "raw/export.jsonl", faults)


def _damaged(config, path, faults):
    lines, draws = path.read_bytes().splitlines(), random.Random(1)
    for at in draws.sample(range(1, len(lines)), len(lines) // 100):
        lines[at] = draws.choice(faults)(lines[at])
    path.write_bytes(b"\n".join(lines) + b"\n")
    return config


def files(root, rows):
    for day, part in enumerate(export(rows).collect().iter_slices(-(-rows // FILES)), 1):
        part.write_csv(root / f"raw/export-{day:02}.csv")
    return EXPORT


def bundles(root, count):
    """Every row is in the window, and has a trace of twelve steps."""
    export(count, leaked_days=0).sink_csv(root / "raw/export.csv")
    (root / "raw/bundles").mkdir()
    draws = random.Random(1)
    for number in range(count):
        steps = [
            {"step": step, "tool": "search", "ms": draws.randrange(900), "query": _name(draws)}
            | {"result": _candidate(draws, f"{number}-{step}", START)}
            for step in range(12)
        ]
        trace = json.dumps({"task_id": f"task-{number}", "steps": steps}, ensure_ascii=False)
        (root / f"raw/bundles/task-{number}.json").write_text(trace, encoding="utf-8")
    return EXPORT + 'bundles = { path = "raw/bundles/{task_id}.json" }\n'


def cases(root, count):
    draws = random.Random(1)
    with (root / "raw/cases.jsonl").open("w", encoding="utf-8") as stream:
        for number in range(count):
            print(json.dumps(_case(draws, number), ensure_ascii=False), file=stream)
    return '[sources.cases]\nkind = "catalog"\npath = "raw/cases.jsonl"\n[split]\nholdout = 0.2\n'


def turns(root, count):
    """Turns for a `traces` source, each with a pool of ten items of which two were used."""
    draws = random.Random(1)
    with (root / "raw/turns.jsonl").open("w", encoding="utf-8") as stream:
        for number in range(count):
            time = datetime.fromisoformat(START) + timedelta(seconds=draws.randrange(30 * 86_400))
            pool = [f"fact-{at}" for at in draws.sample(range(50_000), 10)]
            turn = {"id": f"t{number}", "created_at": time.isoformat(), "query": _name(draws)}
            print(json.dumps(turn | {"pool": pool, "used": pool[3:5]}), file=stream)
    return '[sources.turns]\nkind = "traces"\npath = "raw/turns.jsonl"\n'


def open_cases(root, count):
    """The same cases, before anyone has labelled them."""
    draws = random.Random(1)
    with (root / "raw/cases.jsonl").open("w", encoding="utf-8") as stream:
        for number in range(count):
            case = _case(draws, number) | dict.fromkeys(
                ("gold_target", "expected_action", "adjudication")
            )
            print(json.dumps(case, ensure_ascii=False), file=stream)
    return '[sources.cases]\nkind = "catalog"\npath = "raw/cases.jsonl"\n'


def answers(root, count):
    """Short questions, and two systems' saved answers of which about half are right."""
    draws = random.Random(1)
    words = [
        "".join(draws.choices("abcdefghilmnoprstu", k=draws.randint(3, 9))) for _ in range(5_000)
    ]

    def phrase(fewest, most):
        return " ".join(draws.choices(words, k=draws.randint(fewest, most)))

    files = {"raw/cases": [], "before": [], "after": []}
    for number in range(count):
        gold, address = (
            [phrase(1, 3) for _ in range(draws.randint(1, 3))],
            {"case_id": f"q{number}"},
        )
        files["raw/cases"].append(address | {"input": phrase(7, 12), "expected": {"answer": gold}})
        said = f"The {gold[0]}." if draws.random() < 0.5 else f"{gold[0].split()[0]} {phrase(1, 2)}"
        files["before"].append(address | {"answer": said})
        files["after"].append(
            address | {"answer": draws.choices([said, gold[-1], phrase(1, 3)], [8, 1, 1])[0]}
        )
    for name, records in files.items():
        (root / f"{name}.jsonl").write_text(
            "".join(json.dumps(record) + "\n" for record in records)
        )
    scorers = "".join(
        f'[scorers.{name}]\npredictions = "{name}.jsonl"\n' for name in ("before", "after")
    )
    return (
        '[sources.cases]\nkind = "catalog"\npath = "raw/cases.jsonl"\ndefaults.lanes = ["answer"]\n'
        + scorers
    )


def _case(draws, number):
    time = datetime.fromisoformat(START) + timedelta(seconds=draws.randrange(30 * 86_400))
    name, seen = _name(draws), time.isoformat()
    return {
        "case_id": f"case-{number}",
        "observed_at": seen,
        "input_text": f"帮我查一下{name}现在在哪家公司",
        "input_clues": {"name": name, "company": draws.choice(COMPANIES)},
        "candidate_snapshot": [_candidate(draws, f"{number}-{at}", seen) for at in range(10)],
        "gold_target": f"p-{number}-{draws.randrange(10)}",
        "expected_action": "confirm",
        "claim_scope": "identity",
        "source_tier": "provider",
        "adjudication": {"status": "double_labeled", "owner": "search-team"},
        "privacy_check": {"passed": True},
    }


def _candidate(draws, ref, time):
    return {
        "candidate_ref": f"p-{ref}",
        "retrieved_at": time,
        "name": _name(draws),
        "company": draws.choice(COMPANIES),
        "title": draws.choice(TITLES),
        "city": draws.choice(CITIES),
        "score": round(draws.random(), 3),
        "connections": draws.randrange(500),
    }


def _name(draws):
    return draws.choice(SURNAMES) + "".join(draws.choices(GIVEN, k=3))


if __name__ == "__main__":
    kind, folder, size = sys.argv[1:]
    (Path(folder) / "raw").mkdir(parents=True)
    (Path(folder) / "goldcase.toml").write_text(WINDOW + globals()[kind](Path(folder), int(size)))
