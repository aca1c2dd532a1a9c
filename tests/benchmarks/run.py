"""`make bench`: goldcase beside its peers, as whole processes, interleaved."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from pathlib import Path
from subprocess import DEVNULL, PIPE

import psutil

from tests.benchmarks.timing import Program, interleaved, python

CHECKOUT = Path(__file__).parents[2]
MILLION = 1_000_000
TRACES = 5_300  # about 280 MB


@dataclass(frozen=True)
class Target:
    work: str
    peer: str
    ratio: float
    gigabytes: float | None = None
    in_cpu_time: bool = False


@dataclass(frozen=True)
class Workspace:
    root: Path
    size: int

    def forget(self):
        for folder in ("compiled", "reports", ".goldcase-cache"):
            shutil.rmtree(self.root / folder, ignore_errors=True)
        (self.root / "goldcase.lock").unlink(missing_ok=True)

    def compile(self, name, prepare=None, options=()):
        """Cold, unless `prepare` leaves it otherwise."""
        arguments = ("-m", "goldcase", "-C", self.root, "compile", *options)
        return Program(name, arguments, prepare or self.forget)

    def peer(self, name):
        remove = partial((self.root / "peer.parquet").unlink, missing_ok=True)
        return Program(name, ("-m", "tests.benchmarks.peers", name, self.root), remove)

    def check(self, name):
        python("-m", "tests.benchmarks.check", name, self.root, self.size)


def csv(workspace):
    small, large = workspace("csv", MILLION), workspace("csv", 10 * MILLION)
    floor = Program("floor, 1M rows", small.peer("floor").arguments)
    yield [floor, small.compile("1M rows")], [Target("1M rows", floor.name, 3)]
    small.check("same_rows")
    programs = [large.peer("pointblank"), large.peer("floor"), large.compile("10M rows")]
    targets = [Target("10M rows", "floor", 2, gigabytes=1), Target("10M rows", "pointblank", 1)]
    yield [*programs, small.compile("a tenth")], [*targets, Target("10M rows", "a tenth", 12)]
    large.check("same_rows")


def jsonl(workspace):
    lines = workspace("jsonl", MILLION)
    programs = [lines.peer("ndjson_floor"), lines.compile("1M JSON lines")]
    yield programs, [Target("1M JSON lines", "ndjson_floor", 2, gigabytes=1)]
    lines.check("same_rows")


def digits(workspace):
    rows = workspace("digits", 10 * MILLION)
    programs = [rows.peer("floor"), rows.compile("ids, paths, digits")]
    yield programs, [Target(programs[1].name, "floor", 2.5, gigabytes=1)]
    rows.check("same_rows")


def long_rows(workspace):
    dropped, kept = workspace("long_rows", TRACES), workspace("long_rows_kept", TRACES)
    programs = [dropped.compile("without input"), kept.compile("keeping input")]
    yield programs, [Target("keeping input", "without input", 2.5, gigabytes=1, in_cpu_time=True)]
    kept.check("all_accepted")


def otlp(workspace):
    traces = workspace("otlp", TRACES)
    programs = [traces.peer("orjson_loop"), traces.compile("OTLP traces")]
    yield programs, [Target("OTLP traces", "orjson_loop", 3, gigabytes=1)]
    Workspace(traces.root, 3 * TRACES).check("one_in_3_accepted")


def small_files(workspace):
    one, many = workspace("csv", 100_000), workspace("small_files", 100_000)
    programs = [one.compile("one file"), many.compile("2,000 files")]
    yield programs, [Target("2,000 files", "one file", 3, gigabytes=1)]
    many.check("all_read")


def memory(workspace):
    """These have a target for memory, and one for ten times the input."""
    for kind, size in (("duplicates", 10 * MILLION), ("turns", 100_000)):
        small, large = workspace(kind, size // 10), workspace(kind, size)
        yield [small.compile("a tenth"), large.compile(kind)], [Target(kind, "a tenth", 12, 1)]
        large.check("all_read")


def malformed(workspace):
    for form in ("csv", "jsonl"):
        clean, damaged = workspace(form, MILLION), workspace(f"malformed_{form}", MILLION)
        names = f"1% malformed {form}", f"clean {form}"
        yield [clean.compile(names[1]), damaged.compile(names[0])], [Target(*names, 2)]
        damaged.check("one_in_100_malformed")


def cases(workspace):
    small, large = workspace("cases", 10_000), workspace("cases", 100_000)
    owners = (f"owner-{number}" for number in count())
    config = (large.root / "goldcase.toml").read_text()

    def approval(owner):
        return "-m", "goldcase", "-C", large.root, "approve", "case-7", "--owner", owner

    def without_approvals():
        shutil.rmtree(large.root / "raw/approvals", ignore_errors=True)
        (large.root / "goldcase.toml").write_text(config)

    def cold():
        without_approvals()
        large.forget()

    programs = [
        large.peer("rfc8785"),
        large.compile("100k cases", cold),
        Program("approve", approval("team")),
        large.compile("one new approval", lambda: python(*approval(next(owners)))),
        small.compile("a tenth"),
    ]
    yield (
        programs,
        [
            Target("100k cases", "rfc8785", 0.7, gigabytes=1),
            Target("one new approval", "rfc8785", 0.25),
            Target("approve", "rfc8785", 0.12),
            Target("100k cases", "a tenth", 12),
        ],
    )
    large.check("all_gate")
    without_approvals()


def answers(workspace):
    """The cases are compiled beforehand, since the target is for scoring and comparing."""
    saved = workspace("answers", 100_000)
    python(*saved.compile("").arguments)
    arguments = ("-m", "goldcase", "-C", saved.root, "compare", "before", "after")
    compare = Program(
        "100k answers", arguments, partial(shutil.rmtree, saved.root / "runs", ignore_errors=True)
    )
    yield (
        [saved.peer("squad_loop"), compare],
        [Target("100k answers", "squad_loop", 3, gigabytes=1.5)],
    )
    saved.check("same_means")


def pull(workspace):
    """Both programs get the same pages, of 1,000 spans of about 1 KB, from a stand-in here."""
    from tests.services import KEYS, pull_table, serving, span

    os.environ.update(KEYS)
    with serving() as service, tempfile.TemporaryDirectory() as folder:
        service.page_size, pulled = 1_000, Workspace(Path(folder), 100_000)
        service.rows_between = cache(
            lambda start, end: [
                span("phoenix", f"{start:%d}-{n}", start.isoformat(), f"Question {n}? " * 60)
                for n in range(pulled.size // 10)
            ]
        )
        window = '[window]\ntimezone = "UTC"\ndays = 10\nend = 2026-08-11\n'
        (pulled.root / "goldcase.toml").write_text(window + pull_table("phoenix", service.url))
        forget = partial(shutil.rmtree, pulled.root / "raw", ignore_errors=True)
        program = Program("100k spans", ("-m", "goldcase", "-C", folder, "pull"), forget)
        yield [pulled.peer("page_loop"), program], [Target(program.name, "page_loop", 1.5, 0.5)]
        python(*pulled.compile("").arguments)
        pulled.check("all_read")


def review(workspace):
    """Only the 1,000 answers are timed. Each run has a new server, and its start is printed."""
    sizes = [workspace("open_cases", 100), workspace("open_cases", 100_000)]
    labellers = [word for number in range(10) for word in ("--labeller", f"labeller-{number}")]

    def restart(cases):
        servers.close()
        shutil.rmtree(cases.root / "raw/labels", ignore_errors=True)
        command = ["-m", "goldcase", "-C", cases.root, "review", *labellers, "--format", "csv"]
        started = time.perf_counter()
        server = subprocess.Popen(
            [sys.executable, *command], stdout=PIPE, stderr=DEVNULL, text=True
        )
        servers.enter_context(server)
        servers.callback(server.kill)
        lines = [server.stdout.readline().strip() for _ in range(11)][1:]
        links = [{"link": line.rpartition(",")[2]} for line in lines]
        (cases.root / "links.json").write_text(json.dumps(links))
        memory = psutil.Process(server.pid).memory_info().rss / 1e9
        seconds = time.perf_counter() - started
        print(f"{cases.size:,} cases: served after {seconds:.1f} s, in {memory:.2f} GB")

    with ExitStack() as servers:
        programs = [
            Program(
                f"among {cases.size:,}",
                cases.peer("ten_labellers").arguments,
                partial(restart, cases),
            )
            for cases in sizes
        ]
        yield programs, [Target("among 100,000", "among 100", 2)]
    for cases in sizes:
        python(*cases.compile("").arguments)
        python("-m", "tests.benchmarks.check", "every_answer", cases.root, cases.size + 1_000)


def bundles(workspace):
    small, large = workspace("bundles", 10_000), workspace("bundles", 100_000)
    programs = [large.peer("plain_loop"), large.compile("100k bundles"), small.compile("a tenth")]
    yield (
        programs,
        [Target("100k bundles", "plain_loop", 1.5), Target("100k bundles", "a tenth", 12)],
    )
    large.check("all_readable")


def unchanged(workspace):
    programs = [Program("import polars", ("-c", "import polars"))]
    for kind, size in (("csv", 10 * MILLION), ("cases", 100_000), ("bundles", 100_000)):
        programs.append(workspace(kind, size).compile(f"unchanged {kind}", prepare=lambda: None))
        python(*programs[-1].arguments)
    yield programs, [Target(program.name, "import polars", 3) for program in programs[1:]]


def new_file(workspace):
    files = workspace("files", 10 * MILLION)
    newest, aside = files.root / "raw/export-30.csv", files.root / "aside.csv"
    cold = files.compile("30 files")

    def build_without_the_newest():
        newest.rename(aside)
        files.forget()
        python(*cold.arguments)
        aside.rename(newest)

    programs = [cold, files.compile("one new file", build_without_the_newest)]
    yield programs, [Target("one new file", "30 files", 0.25)]
    files.check("all_read")


def cluster(workspace):
    """No target. The CPU time on Dask is the caller's alone: what no worker can take over."""
    from tests.core.pools.support import LocalCluster

    with tempfile.TemporaryDirectory() as folder, ExitStack() as cleanup:
        dask = LocalCluster(Path(folder), cleanup)
        dask.fill()
        for size in (MILLION // 10, MILLION, 10 * MILLION):
            files, there = workspace("files", size), ("--scheduler", dask.address)
            yield [files.compile(f"{size:,} here"), files.compile("on Dask", options=there)], []
            files.check("all_read")


GROUPS = {
    group.__name__: group
    for group in (
        csv,
        digits,
        jsonl,
        long_rows,
        otlp,
        small_files,
        memory,
        malformed,
        cases,
        answers,
        pull,
        review,
        bundles,
        unchanged,
        new_file,
        cluster,
    )
}


def is_met(target, timings):
    work, peer = timings[target.work], timings[target.peer]
    ratio = work.cpu_seconds / peer.cpu_seconds if target.in_cpu_time else work.median / peer.median
    wanted = f"at most {target.ratio:g}" + " in CPU time" * target.in_cpu_time
    met = ratio <= target.ratio
    if target.gigabytes:
        met &= work.peak_bytes < target.gigabytes * 1e9
        wanted += f", under {target.gigabytes:g} GB"
    print(f"  {target.work} / {target.peer} = {ratio:.2f} ({wanted}): {'met' if met else 'MISSED'}")
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--data", type=Path, help="keep the generated data here, to use again")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(unknown)}")
    # pip does this to an installed goldcase and its peers; a checkout may be without it.
    python("-m", "compileall", "-q", CHECKOUT / "pipeline", CHECKOUT / "schemas")
    print(f"{os.cpu_count()} cores; median of {options.runs} runs (range), peak memory, CPU time")
    results = []
    with tempfile.TemporaryDirectory() as scratch:

        @cache
        def workspace(kind, size):
            root = (options.data or Path(scratch)) / f"{kind}-{size}"
            if not (root / "goldcase.toml").exists():
                python("-m", "tests.benchmarks.data", kind, root, size)
            return Workspace(root, size)

        for group in options.groups or GROUPS:
            for programs, targets in GROUPS[group](workspace):
                timings = interleaved(programs, options.runs)
                print("", *(f"{name:20}{timing}" for name, timing in timings.items()), sep="\n")
                results += [is_met(target, timings) for target in targets]
                sys.stdout.flush()
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
