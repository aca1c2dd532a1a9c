"""Work on blocks side by side. Threads suffice, since polars and DuckDB release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each worker holds a block in memory, and polars has threads of its own.
WORKERS = min(4, os.cpu_count() or 1)
# Long waits go in short steps: polars' signal handler restarts a wait that Ctrl-C should end.
POLL_SECONDS = 0.1


def map_in_order(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`, and never more than a few items ahead, so that memory stays bounded."""
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(WORKERS) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > WORKERS:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
