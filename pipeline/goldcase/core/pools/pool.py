"""Map work over items in order, with one interface for every kind of executor."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each worker holds a block in memory, and polars has threads of its own.
WORKERS = min(4, os.cpu_count() or 1)
# Long waits go in short steps: polars' signal handler restarts a wait that Ctrl-C should end.
POLL_SECONDS = 0.1


class Pool:
    """Maps work over items. This base class does the work in the caller's thread."""

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield `work(item)` for each item, in order.

        `work` and the items may be pickled, and an item may be run twice.
        """
        return map(work, items)

    def rest(self) -> None:
        """Release the pool's workers. They start again when it is next used."""


class Threads(Pool):
    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return on_threads(work, items)


@dataclass(frozen=True)
class Pools:
    """Holds a pool for each kind of work. With a cluster, all three are the cluster."""

    files: Pool = field(default_factory=Pool)  # a file's blocks are spread over threads already
    polars: Pool = field(default_factory=Threads)
    python: Pool = field(default_factory=Pool)  # threads would only fight over the GIL
    is_local: bool = True


def on_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Map work over items on threads. Use it for work that releases the GIL, as polars does."""
    with ThreadPoolExecutor(WORKERS) as threads:
        yield from in_order(threads, WORKERS, work, items)


def in_order(
    executor: Executor,
    ahead: int,
    work: Callable[[Item], Result],
    items: Iterable[Item],
    waiting: Callable[[], None] = lambda: None,
) -> Iterator[Result]:
    """Yield the results in order, submitting only `ahead` items early so as to bound memory."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(work, item))
            if len(pending) > ahead:
                yield _first_result(pending, waiting)
        while pending:
            yield _first_result(pending, waiting)
    finally:
        for future in pending:
            future.cancel()


def _first_result(pending: deque[Future[Result]], waiting: Callable[[], None]) -> Result:
    while not pending[0].done():
        wait([pending[0]], POLL_SECONDS)
        waiting()
    return pending.popleft().result()
