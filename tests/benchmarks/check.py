"""Whether goldcase did the work that it was timed on:  check.py NAME FOLDER SIZE"""

import json
import sys
from pathlib import Path

import polars as pl

name, folder, size = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])


def table(name, *columns):
    return pl.scan_parquet(folder / f"compiled/current/{name}.parquet").select(columns).collect()


assert table("ledger", "kind", "read").filter(pl.col("kind") != "approvals")["read"].sum() == size
match name:
    case "same_rows":
        peers = pl.read_parquet(folder / "peer.parquet", columns=["id"])["id"]
        assert table("population", "task_id")["task_id"].equals(peers)
    case "one_in_100_malformed":
        assert (table("rejected", "reason")["reason"] == "malformed_row").sum() == size // 100
    case "all_accepted" | "one_in_3_accepted":
        assert len(table("population", "task_id")) == size // (1 if name == "all_accepted" else 3)
    case "all_readable":
        assert (table("bundles", "bundle_status")["bundle_status"] == "readable").sum() == size
    case "same_means":
        ours = pl.read_parquet(folder / "runs/*/run_metrics.parquet").sort(
            "scorer", descending=True, maintain_order=True
        )
        means = ours.filter(pl.col("metric").is_in(["squad_match", "token_f1"]))["value"]
        assert (
            means - pl.Series(json.loads((folder / "peer.json").read_text()))
        ).abs().max() < 1e-9
    case "every_answer":
        assert (table("judgements", "standing")["standing"] == "counted").sum() == 1_000
    case "all_gate":
        assert table("lane_readiness", "gate")["gate"].max() == size
    case _:
        assert name == "all_read"
