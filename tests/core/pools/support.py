"""A real scheduler and two workers, as processes that listen on loopback."""

import json
import subprocess
import sys
import time

from goldcase.core.pools.cluster import open_cluster

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class LocalCluster:
    def __init__(self, folder, cleanup):
        self._folder, self._cleanup = folder, cleanup
        note = folder / "scheduler.json"
        self._start("scheduler", "--port", "0", "--scheduler-file", note)
        wait_until(lambda: note.exists() and note.read_text().endswith("}"))
        self.address = json.loads(note.read_text())["address"]
        self.workers = []

    def fill(self):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        while len(self.workers) < 2:
            options = "--nthreads", "1", "--no-nanny", "--local-directory", self._folder
            self.workers.append(self._start("worker", self.address, *options))
        with open_cluster(self.address, self._folder) as cluster:
            wait_until(lambda: cluster.size == 2)

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        process = subprocess.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL)
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        return process


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.1)
