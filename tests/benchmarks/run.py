"""`make bench`: a cold compile beside a bare polars script, as whole processes, interleaved."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).parent
WINDOW = ["2026-07-17T00:00:00Z", "2026-08-16T00:00:00Z"]
TARGET_ROWS, TARGET_RATIO, TARGET_BYTES = 1_000_000, 3.0, 1e9

SAME_ROWS = """
import sys, polars as pl
floor = pl.read_parquet(sys.argv[1] + "/floor.parquet")["id"]
kept = pl.read_parquet(sys.argv[1] + "/compiled/current/population.parquet")["task_id"]
sys.exit(0 if floor.equals(kept) else "goldcase and the floor kept different rows")
"""


def measure(*arguments):
    """Wall seconds and peak bytes. This process imports no polars, as a child inherits its peak."""
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            sys.exit(errors.read() or f"{arguments} ended with {child.returncode}")
    return time.perf_counter() - started, usage.ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=TARGET_ROWS)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    runs = {"bare polars": [], "goldcase": []}
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        export = root / "raw/export.csv"
        measure(HERE / "data.py", root, options.rows, *WINDOW)
        # pip does this to polars and to an installed goldcase; a checkout may be without it.
        measure("-m", "compileall", "-q", HERE.parents[1] / "pipeline", HERE.parents[1] / "schemas")
        megabytes = export.stat().st_size / 1e6
        print(f"{options.rows:,} rows, {megabytes:.0f} MB of CSV, {os.cpu_count()} cores")
        for _ in range(options.runs):
            shutil.rmtree(root / "compiled", ignore_errors=True)
            (root / "floor.parquet").unlink(missing_ok=True)
            floor = measure(HERE / "floor.py", export, root / "floor.parquet", *WINDOW)
            runs["bare polars"].append(floor)
            runs["goldcase"].append(measure("-m", "goldcase", "-C", root, "compile"))
        measure("-c", SAME_ROWS, root)

    medians, peaks = {}, {}
    for name, results in runs.items():
        seconds, memory = zip(*results, strict=True)
        medians[name], peaks[name] = statistics.median(seconds), max(memory)
        spread = f"{min(seconds):.2f} to {max(seconds):.2f}"
        print(f"{name:12} median {medians[name]:.2f} s ({spread}), peak {peaks[name] / 1e9:.2f} GB")
    ratio = medians["goldcase"] / medians["bare polars"]
    print(f"ratio        {ratio:.2f}")
    if options.rows == TARGET_ROWS:
        met = ratio <= TARGET_RATIO and peaks["goldcase"] < TARGET_BYTES
        print(
            f"target       at most {TARGET_RATIO:g} times, under 1 GB: {'met' if met else 'MISSED'}"
        )
        sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
