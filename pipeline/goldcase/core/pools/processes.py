"""A pool of processes for work that holds the GIL.

multiprocessing's would run the caller's main script again, or fork a process that has threads.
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


def collect_garbage_rarely() -> None:
    """Importing and compiling make many objects and few cycles."""
    gc.set_threshold(200_000, 20, 20)


# Starting them takes about as long as this many items do.
ITEMS_DONE_HERE = 3
_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_NO_SIGPIPE = getattr(socket, "MSG_NOSIGNAL", 0)


class Processes(Pool):
    """They start once there is enough to do, and end with their input, as when we are killed."""

    def __init__(self) -> None:
        self._children: list[_Child] = []
        self._items = 0

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        first = list(islice(others := iter(items), ITEMS_DONE_HERE + 1))
        self._items += len(first)
        if WORKERS < 2 or len(first) < 2 or self._items <= ITEMS_DONE_HERE:
            yield from map(work, chain(first, others))
            return
        self._children = self._children or [_Child() for _ in range(WORKERS)]
        idle: SimpleQueue[_Child] = SimpleQueue()
        for child in self._children:
            idle.put(child)
        ask = partial(_ask_one, idle, pickle.dumps(work))
        with ThreadPoolExecutor(WORKERS) as threads:
            try:
                yield from in_order(threads, 2 * WORKERS, ask, chain(first, others))
            except BaseException:
                self.rest()
                raise

    def rest(self) -> None:
        while self._children:
            self._children.pop().end()


class _Child:
    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _SERVE, *sys.path],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=os.environ | {"POLARS_MAX_THREADS": "1"},
                start_new_session=True,  # Ctrl-C is for us to act on
            )
        self._answers = self._socket.makefile("rb")
        self._work: bytes | None = None

    def ask(self, work: bytes, item: object) -> Any:
        """The work may be large, so each child gets it once."""
        try:
            request = pickle.dumps((None if work is self._work else work, item))
            self._socket.sendall(request, _NO_SIGPIPE)
            self._work = work
            error, result = pickle.load(self._answers)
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
        self._answers.close()
        self._socket.close()


def _ask_one(idle: SimpleQueue[_Child], work: bytes, item: object) -> Any:
    child = idle.get()
    try:
        return child.ask(work, item)
    finally:
        idle.put(child)


def serve() -> None:
    """A child's whole life."""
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
