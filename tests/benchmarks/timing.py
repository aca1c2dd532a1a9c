"""Time whole processes in turn. Nothing here imports polars, as a child inherits our peak."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass

_BYTES_A_UNIT = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Program:
    name: str
    arguments: tuple
    prepare: Callable[[], object] = lambda: None  # before each run, and not timed


@dataclass(frozen=True)
class Timing:
    seconds: list[float]
    peak_bytes: int

    @property
    def median(self):
        return statistics.median(self.seconds)

    def __str__(self):
        spread = f"{min(self.seconds):.2f} to {max(self.seconds):.2f}"
        return f"{self.median:6.2f} s ({spread}), {self.peak_bytes / 1e9:.2f} GB"


def python(*arguments):
    """Wall seconds and peak bytes."""
    with tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            sys.exit(errors.read() or f"{arguments} ended with {child.returncode}")
    return seconds, usage.ru_maxrss * _BYTES_A_UNIT


def interleaved(programs, runs):
    results = {program.name: [] for program in programs}
    for _ in range(runs):
        for program in programs:
            program.prepare()
            os.sync()  # or one program would pay for flushing what the last one wrote
            results[program.name].append(python(*program.arguments))
    return {
        name: Timing([seconds for seconds, _ in found], max(peak for _, peak in found))
        for name, found in results.items()
    }
