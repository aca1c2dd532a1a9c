"""What goldcase is timed against:  peers.py NAME FOLDER. Each imports only what it needs."""

import sys
from datetime import datetime
from pathlib import Path

START, END = "2026-07-17T00:00:00Z", "2026-08-16T00:00:00Z"
FIRST, LAST = map(datetime.fromisoformat, (START, END))


def _timed(rows):
    import polars as pl

    time = pl.col("created_at").str.to_datetime("%Y-%m-%dT%H:%M:%S%#z", time_zone="UTC")
    return rows.with_columns(time)


def _write_window(rows, root):
    import polars as pl

    inside = pl.col("created_at").is_between(FIRST, LAST, closed="left")
    _timed(rows).filter(inside).sink_parquet(root / "peer.parquet")


def floor(root):
    """Parse, filter and write with bare polars. It checks nothing and keeps no ledger."""
    import polars as pl

    _write_window(pl.scan_csv(root / "raw/export.csv", infer_schema=False), root)


def ndjson_floor(root):
    import polars as pl

    _write_window(pl.scan_ndjson(root / "raw/export.jsonl"), root)


def pointblank(root):
    """Validate ids and the window, then write the rows that pass and those that fail."""
    import pointblank as pb
    import polars as pl

    rows = _timed(pl.scan_csv(root / "raw/export.csv", infer_schema=False)).collect()
    checks = (
        pb.Validate(rows)
        .col_vals_not_null(["id", "created_at"])
        .rows_distinct("id")
        .col_vals_between("created_at", FIRST, LAST, inclusive=(True, False))
        .interrogate(collect_extracts=False)
    )
    checks.get_sundered_data("pass").write_parquet(root / "peer.parquet")
    checks.get_sundered_data("fail").write_parquet(root / "peer-rejected.parquet")


def orjson_loop(root):
    import orjson

    with (root / "raw/export.jsonl").open("rb") as lines:
        for line in lines:
            orjson.loads(line)


def rfc8785(root):
    import hashlib
    import json

    import rfc8785

    with (root / "raw/cases.jsonl").open(encoding="utf-8") as lines:
        for line in lines:
            hashlib.sha256(rfc8785.dumps(json.loads(line))).hexdigest()


def plain_loop(root):
    import json
    import os

    for entry in os.scandir(root / "raw/bundles"):
        with open(entry, "rb") as stream:
            json.load(stream)


def squad_loop(root):
    """Compute exact match and F1 for both files of answers, and write their means."""
    import json
    import re
    import string
    from collections import Counter

    def words(text):
        bare = text.lower().translate(str.maketrans("", "", string.punctuation))
        return re.sub(r"\b(a|an|the)\b", " ", bare).split()

    def f1(given, wanted):
        shared = sum((Counter(given) & Counter(wanted)).values())
        return shared and 2 * shared / (len(given) + len(wanted))

    with (root / "raw/cases.jsonl").open() as lines:
        gold = {case["case_id"]: case["expected"]["answer"] for case in map(json.loads, lines)}
    means = []
    for name in ("before", "after"):
        exact = overlap = 0
        with (root / f"{name}.jsonl").open() as lines:
            for said in map(json.loads, lines):
                given, references = words(said["answer"]), list(map(words, gold[said["case_id"]]))
                exact += given in references
                overlap += max(f1(given, wanted) for wanted in references)
        means += [exact / len(gold), overlap / len(gold)]
    (root / "peer.json").write_text(json.dumps(means))


def page_loop(root):
    """Follow each day's pages, and write their spans as JSON lines."""
    import json
    import os
    import tomllib

    import httpx

    url = tomllib.loads((root / "goldcase.toml").read_text())["sources"]["prod"]["pull"]["url"]
    client = httpx.Client(headers={"Authorization": f"Bearer {os.environ['PHOENIX_API_KEY']}"})
    with (root / "peer.jsonl").open("w") as out:
        for day in range(1, 11):
            edges = (f"2026-08-{number:02}T00:00:00Z" for number in (day, day + 1))
            params = dict(zip(("start_time", "end_time"), edges, strict=True), cursor="0")
            while params["cursor"]:
                page = client.get(f"{url}/v1/projects/assistant/spans", params=params).json()
                out.writelines(json.dumps(span) + "\n" for span in page["data"])
                params["cursor"] = page["next_cursor"]


def ten_labellers(root):
    """Have each link of a running app save 100 answers, all at once."""
    import json
    from concurrent.futures import ThreadPoolExecutor
    from http.client import HTTPConnection
    from urllib.parse import urlsplit

    def label(link):
        url = urlsplit(link["link"])
        connection = HTTPConnection(url.netloc)

        def screen_after(action, **body):
            headers = {"Authorization": f"Bearer {url.fragment}"}
            connection.request("POST", f"/api/{action}", json.dumps(body), headers)
            return json.load(connection.getresponse())["screen"]

        screen = screen_after("state")
        for _ in range(100):
            cells = {asked["name"]: asked["options"][0] for asked in screen["questions"]}
            screen = screen_after("save", token=screen["token"], cells=cells)

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(label, json.loads((root / "links.json").read_text())))


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))
