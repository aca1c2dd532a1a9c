"""The peer: parse, filter and write with bare polars. It checks nothing and keeps no ledger."""

import sys
from datetime import datetime

import polars as pl

export, output, start, end = sys.argv[1:]
created_at = pl.col("created_at")
(
    pl.scan_csv(export, infer_schema=False)
    .with_columns(created_at.str.to_datetime("%Y-%m-%dT%H:%M:%S%#z", time_zone="UTC"))
    .filter(created_at >= datetime.fromisoformat(start), created_at < datetime.fromisoformat(end))
    .sink_parquet(output)
)
