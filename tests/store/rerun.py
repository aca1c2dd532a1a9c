"""Run a command in copies of a folder, stopping it at each of its writes in turn.

A write is an opening for writing, or a rename. The command is killed there, or is told that the
disk is full. Each run is a fork, so that the imports are paid for once.
"""

import errno
import os
import shutil
import signal
import sys
from itertools import count

from goldcase.cli import main

original, copies, *arguments = sys.argv[1:]


def run_until(root, fault, stop_at):
    writes = count(1)

    def hook(event, args):
        is_write = event == "os.rename" or (event == "open" and args[2] & os.O_WRONLY)
        if is_write and os.path.abspath(str(args[0])).startswith(root) and next(writes) == stop_at:
            if fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if event == "open":  # a full disk lets a file be made, and takes no bytes
                os.close(os.open(args[0], args[2]))
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    os.chdir(root)
    sys.addaudithook(hook)
    sys.argv[1:] = arguments
    main.main()


for fault in ("kill", "full"):
    for stop_at in count(1):
        root = shutil.copytree(original, f"{copies}/{fault}-{stop_at}", symlinks=True)
        if not (child := os.fork()):
            run_until(root, fault, stop_at)
        if os.waitpid(child, 0)[1] == 0:
            shutil.rmtree(root)
            break
