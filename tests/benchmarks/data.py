"""Write the benchmark's workspace: seven columns, mixed offsets, Chinese text, 14% leaked."""

import sys
from datetime import datetime
from pathlib import Path

import polars as pl

CONFIG = """
[window]
timezone = "UTC"
start = {start}
end = {end}

[sources.dashboard]
kind = "export"
path = "raw/export.csv"
columns = {{ task_id = "id" }}
strata = ["channel", "task_type"]
keep_columns = ["status", "latency_ms", "request"]
"""
OFFSETS = {"Z": 0, "+08:00": 8, "-05:00": -5}
LEAKED_DAYS = 5  # of 35


def write_workspace(root, rows, start, end):
    def draw(seed, below):
        return (pl.col("number").hash(seed) % below).cast(pl.Int64)

    def one_of(seed, options):
        return draw(seed, len(options)).replace_strict(dict(enumerate(options)))

    last = datetime.fromisoformat(end)
    seconds = int((last - datetime.fromisoformat(start)).total_seconds()) + LEAKED_DAYS * 86_400
    local = pl.lit(last) + pl.duration(
        seconds=-1 - draw(1, seconds), hours=one_of(2, list(OFFSETS.values()))
    )
    (root / "raw").mkdir()
    pl.LazyFrame().select(number=pl.int_range(rows)).select(
        id=pl.format("task-{}", "number"),
        created_at=local.dt.strftime("%Y-%m-%dT%H:%M:%S") + one_of(2, list(OFFSETS)),
        channel=one_of(3, ["wechat", "app", "web", "email"]),
        task_type=one_of(4, ["person", "note", "reminder"]),
        status=one_of(5, ["done", "done", "done", "failed"]),
        latency_ms=draw(6, 9_000),
        request=pl.format(
            "帮我查一下第{}位联系人{}", draw(7, 1_000_000), one_of(8, ["", "的公司", ", thanks"])
        ),
    ).sink_csv(root / "raw/export.csv")
    (root / "goldcase.toml").write_text(CONFIG.format(start=start, end=end))


if __name__ == "__main__":
    write_workspace(Path(sys.argv[1]), int(sys.argv[2]), *sys.argv[3:])
