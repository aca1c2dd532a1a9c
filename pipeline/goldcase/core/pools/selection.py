"""Choose where a command's work runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from goldcase.core.pools.pool import Pools
from goldcase.core.pools.processes import Processes
from goldcase.core.progress import Progress


@contextmanager
def open_pools(scheduler: str | None, shared: Path, progress: Progress) -> Iterator[Pools]:
    """Yield a cluster's pools if `scheduler` is given, and otherwise local pools.

    `shared` is a folder that a cluster's workers must see at the same path.
    """
    if scheduler is not None:
        from goldcase.core.pools.cluster import open_cluster

        with open_cluster(scheduler, shared, progress) as cluster:
            yield Pools(cluster, cluster, cluster, is_local=False)
        return
    processes = Processes()
    try:
        yield Pools(python=processes)
    finally:
        processes.rest()
