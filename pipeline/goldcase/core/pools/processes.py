"""Run work that holds the GIL in a pool of processes.

multiprocessing would run the caller's main script again, or fork a process that has threads. loky
does neither, but its workers outlive a killed parent, and it pickles the work for each item.
"""

import gc
import os
import pickle
import socket
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from queue import SimpleQueue
from typing import Any

from goldcase.core.errors import BuildError
from goldcase.core.pools.pool import WORKERS, Item, Pool, Result, in_order

# Starting the workers takes about as long as this many items do.
_ITEMS_IN_PROCESS = 3
_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_NO_SIGPIPE = getattr(socket, "MSG_NOSIGNAL", 0)


def collect_garbage_rarely() -> None:
    """Raise the collector's thresholds, since a compile makes many objects and few cycles."""
    gc.set_threshold(200_000, 20, 20)


class Processes(Pool):
    """Maps work over worker processes, which start once there is enough to do.

    A worker exits when its socket closes, so none outlives a parent that is killed.
    """

    def __init__(self) -> None:
        self._workers: list[_Worker] = []
        self._items = 0

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        first = list(islice(others := iter(items), _ITEMS_IN_PROCESS + 1))
        self._items += len(first)
        if WORKERS < 2 or len(first) < 2 or self._items <= _ITEMS_IN_PROCESS:
            yield from map(work, chain(first, others))
            return
        self._workers = self._workers or [_Worker() for _ in range(WORKERS)]
        idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers:
            idle.put(worker)
        run = partial(_run_on_idle_worker, idle, pickle.dumps(work))
        with ThreadPoolExecutor(WORKERS) as threads:
            try:
                yield from in_order(threads, 2 * WORKERS, run, chain(first, others))
            except BaseException:
                self.rest()
                raise

    def rest(self) -> None:
        while self._workers:
            self._workers.pop().end()


class _Worker:
    def __init__(self) -> None:
        self._socket, worker_end = socket.socketpair()
        with worker_end:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _SERVE, *sys.path],
                stdin=worker_end.fileno(),
                stdout=subprocess.DEVNULL,
                env=os.environ | {"POLARS_MAX_THREADS": "1"},
                start_new_session=True,  # Ctrl-C is for us to act on
            )
        self._replies = self._socket.makefile("rb")
        self._work: bytes | None = None

    def run(self, work: bytes, item: object) -> Any:
        """Return the worker's result for one item. `work` may be large, so it is sent only once."""
        try:
            request = pickle.dumps((None if work is self._work else work, item))
            self._socket.sendall(request, _NO_SIGPIPE)
            self._work = work
            error, result = pickle.load(self._replies)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise BuildError(
                f"a worker process ended with code {self._process.wait()}",
                "It may have run out of memory. Compile again; the last build is intact.",
            ) from None
        if error:
            raise error
        return result

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        self._replies.close()
        self._socket.close()


def _run_on_idle_worker(idle: SimpleQueue[_Worker], work: bytes, item: object) -> Any:
    worker = idle.get()
    try:
        return worker.run(work, item)
    finally:
        idle.put(worker)


def serve() -> None:
    """Answer the parent's requests until it closes the socket. This is a worker's main loop."""
    collect_garbage_rarely()
    with (
        suppress(EOFError, ConnectionError, pickle.UnpicklingError),
        socket.socket(fileno=0) as parent,
    ):
        requests = parent.makefile("rb")
        while True:
            new_work, item = pickle.load(requests)
            if new_work:
                work = pickle.loads(new_work)
            try:
                answer = None, work(item)
            except Exception as error:
                error.add_note(traceback.format_exc())
                parent.sendall(pickle.dumps((error, None)))
            else:
                parent.sendall(pickle.dumps(answer))
