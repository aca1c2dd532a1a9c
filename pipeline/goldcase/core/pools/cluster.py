"""Use a Dask cluster as a pool. Its workers read and write the workspace on a shared disk."""

import logging
import pickle
import socket
import tempfile
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from goldcase.core.errors import ConfigError, GoldcaseError
from goldcase.core.names import quote
from goldcase.core.pools.pool import Item, Pool, Result, in_order
from goldcase.core.progress import Progress, silent
from goldcase.core.version import code_version

try:
    import distributed
    from distributed.comm.core import CommClosedError
except ImportError:
    raise ConfigError(
        "--scheduler needs Dask, which is not installed",
        "In a clone of goldcase, run:  pip install '.[cluster]'",
    ) from None

_Client: Any = distributed.Client
SECONDS_TO_CONNECT = 10
SECONDS_WITHOUT_WORKERS = 60


class Cluster(Pool):
    def __init__(self, client: Any, folder: Path, again: str) -> None:
        self._client, self.folder = client, folder
        self._advice = f"or leave out --scheduler. Then {again}."
        self._had_workers_at = time.monotonic()

    @property
    def size(self) -> int:
        """Return how many items the cluster can work on at once."""
        with self._translating_errors():
            return sum(self._client.nthreads().values())

    def map(
        self, work: Callable[[Item], Result], items: Iterable[Item], most: int | None = None
    ) -> Iterator[Result]:
        """Yield the results in order, with no more than `most` items in progress.

        If a worker dies, Dask gives its item to another.
        """
        # `work` goes through the disk, since it may be large and each worker needs it only once.
        (path := self.folder / uuid.uuid4().hex).write_bytes(pickle.dumps(work))
        call = partial(_run_on_worker, code_version(), path)
        ahead = 2 * max(self.size, 1) if most is None else most - 1
        self._had_workers_at = time.monotonic()
        with self._translating_errors():
            executor = self._client.get_executor(pure=False)
            packed = map(pickle.dumps, items)  # or Dask would search them for keys of its own
            yield from in_order(executor, ahead, call, packed, self._check_workers)

    def _check_workers(self) -> None:
        """Raise an error if the cluster has long had no worker, since Dask would wait for ever."""
        waited = time.monotonic() - self._had_workers_at
        if waited > 1 and self.size:
            self._had_workers_at = time.monotonic()
        elif waited > SECONDS_WITHOUT_WORKERS:
            cause = f"--scheduler: the cluster has had no worker for {SECONDS_WITHOUT_WORKERS} s"
            raise GoldcaseError(cause, f"Start one with `dask worker ADDRESS`, {self._advice}")

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        try:
            yield
        except distributed.KilledWorker:
            cause = "--scheduler: one task ended several workers"
            raise GoldcaseError(cause, f"Give them more memory, {self._advice}") from None
        except Exception as error:
            is_lost = isinstance(error, CancelledError | CommClosedError)
            if not is_lost and self._client.status == "running":
                raise
            cause = "--scheduler: the connection to the cluster was lost"
            raise GoldcaseError(cause, f"Restart it, {self._advice}") from None


@contextmanager
def open_cluster(
    address: str, shared: Path, progress: Progress = silent, again: str = "run this again"
) -> Iterator[Cluster]:
    """Connect to a Dask scheduler. `again` tells the user how to go on if the cluster fails."""
    progress(f"connecting to {address}")
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # we say what went wrong
    try:
        if not address.strip():  # for which Dask would start a cluster of its own
            raise ValueError("it is blank")
        client = _Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise ConfigError(
            f"--scheduler: cannot reach {quote(address)}: {str(error).partition(chr(10))[0]}",
            "Give the address that `dask scheduler` printed, such as tcp://127.0.0.1:8786.",
        ) from None
    with (
        client,
        tempfile.TemporaryDirectory(
            prefix=".cluster-", dir=shared, ignore_cleanup_errors=True
        ) as folder,
    ):
        yield Cluster(client, Path(folder), again)


def _run_on_worker(version: str, work: Path, item: bytes) -> Any:
    """Check that this worker has the same code and can see the workspace, then run one item.

    Every task checks, since workers may join at any time.
    """
    if version != code_version():
        raise ConfigError(
            f"--scheduler: the worker on {socket.gethostname()} has another goldcase, or other "
            "releases of Python or its libraries",
            "Install the same ones everywhere, and restart the workers.",
        )
    if not work.exists():
        raise ConfigError(
            f"--scheduler: the worker on {socket.gethostname()} cannot see {work.parents[1]}",
            "Mount the workspace at the same path on every machine.",
        )
    return _load_work(work)(pickle.loads(item))


@lru_cache(maxsize=1)
def _load_work(work: Path) -> Any:
    return pickle.loads(work.read_bytes())
