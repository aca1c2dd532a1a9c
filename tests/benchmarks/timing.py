"""Time whole processes in turn. Nothing here imports polars, as a child inherits our peak."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import psutil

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
    cpu_seconds: float

    @property
    def median(self):
        return statistics.median(self.seconds)

    def __str__(self):
        spread = f"{min(self.seconds):.2f} to {max(self.seconds):.2f}"
        use = f"{self.peak_bytes / 1e9:.2f} GB, {self.cpu_seconds:.1f} s of CPU"
        return f"{self.median:6.2f} s ({spread}), {use}"


def python(*arguments):
    """Wall seconds, peak bytes and CPU seconds."""
    with tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        child = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=errors
        )
        with ThreadPoolExecutor(1) as thread:
            together = thread.submit(_peak_with_children, psutil.Process(child.pid))
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            sys.exit(errors.read() or f"{arguments} ended with {child.returncode}")
    peak = max(usage.ru_maxrss * _BYTES_A_UNIT, together.result())
    return seconds, peak, usage.ru_utime + usage.ru_stime


def _peak_with_children(process):
    """The kernel's figure is that of the largest process, and goldcase may have several."""
    peak = 0
    while process.is_running():
        with suppress(psutil.Error):
            peak = max(peak, sum(at.memory_info().rss for at in [process, *process.children()]))
        time.sleep(0.25)
    return peak


def interleaved(programs, runs):
    results = {program.name: [] for program in programs}
    for _ in range(runs):
        for program in programs:
            program.prepare()
            os.sync()  # or one program would pay for flushing what the last one wrote
            results[program.name].append(python(*program.arguments))
    columns = {name: zip(*found, strict=True) for name, found in results.items()}
    return {
        name: Timing(list(seconds), max(peaks), statistics.median(cpu))
        for name, (seconds, peaks, cpu) in columns.items()
    }
