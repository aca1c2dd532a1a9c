"""Compile copies of a workspace, sending a signal at each step that could go wrong in turn.

A step is a progress message or a change to the file system that Python can see. Each compile is
a fork, so that the imports are paid for once.
"""

import json
import os
import shutil
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import goldcase.compile.run
import goldcase.compile.sources.kinds  # noqa: F401
from goldcase.cli import commands, main

CHANGES = ("os.rename", "os.symlink", "os.utime", "shutil.copytree", "shutil.rmtree")

original, copies, signal_name, first_step = sys.argv[1:]


def compile_until(root, stop_at):
    steps = []

    def step(name):
        steps.append(name)
        if len(steps) == stop_at:
            os.kill(os.getpid(), signal.Signals[signal_name])

    @contextmanager
    def progress():
        yield step
        Path(copies, "steps.json").write_text(json.dumps(steps))

    sys.addaudithook(lambda event, args: event in CHANGES and root in str(args) and step(event))
    commands.progress_display = progress
    sys.argv[1:] = ["-C", root, "compile"]
    main.main()


def exit_code(stop_at):
    root = shutil.copytree(original, f"{copies}/{stop_at}", symlinks=True)
    if not (child := os.fork()):
        compile_until(root, stop_at)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def is_deep_in_a_loop(stop_at):
    """Of one step repeated for every table, the first two and the last two stand for the rest."""
    return steps[max(stop_at - 3, 0) : stop_at + 2] == [steps[stop_at - 1]] * 5


assert exit_code(0) == 0
steps = json.loads(Path(copies, "steps.json").read_text())
first = len(steps) - steps[::-1].index(first_step) if first_step else 1
stops = (stop_at for stop_at in range(first, len(steps) + 1) if not is_deep_in_a_loop(stop_at))
ended = {stop_at: exit_code(stop_at) for stop_at in stops}
Path(copies, "ended.json").write_text(json.dumps([steps, ended]))
