"""Run the command in a fork of an interpreter that has done its imports, which saves a second."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from goldcase.cli.main import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["goldcase.cli.main", "goldcase.compile.run", "goldcase.compile.sources.kinds"]
)


def run_forked(arguments, timeout):
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        child = _FORKS.Process(target=_run, args=(arguments, dict(os.environ), outputs))
        child.start()
        child.join(timeout)
        if (code := child.exitcode) is None:
            child.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        texts = (path.read_text(encoding="utf-8") for path in outputs)
        return subprocess.CompletedProcess(arguments, code, *texts)


def _run(arguments, environment, outputs):
    for descriptor, path in enumerate(outputs, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["goldcase", *arguments]
    main()
