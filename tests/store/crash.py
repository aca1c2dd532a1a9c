"""Compile a workspace, sending this process a signal at the Nth step that could go wrong.

A step is a progress message or a change to the file system that Python can see.
"""

import os
import signal
import sys
from contextlib import contextmanager

from goldcase.cli import commands, main

CHANGES = ("os.rename", "os.symlink", "os.utime", "shutil.copytree", "shutil.rmtree")

root, signal_name, stop_at = sys.argv[1:]
steps = []


def step(name):
    steps.append(name)
    if str(len(steps)) == stop_at:
        os.kill(os.getpid(), signal.Signals[signal_name])


@contextmanager
def progress():
    yield step
    print(*steps, sep="\n", file=sys.stderr)


sys.addaudithook(lambda event, args: event in CHANGES and root in str(args) and step(event))
commands.progress_display = progress
sys.argv[1:] = ["-C", root, "compile"]
main.main()
