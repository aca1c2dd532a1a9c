"""Turn a failed write into one BuildError, whether Python, polars or DuckDB raised it."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import polars as pl

from goldcase.core.errors import BuildError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def explaining_disk_errors() -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError, duckdb.Error) as error:
        full = any(os.strerror(code) in str(error) for code in _NO_ROOM)
        if not (full or isinstance(error, OSError | duckdb.IOException)):
            raise
        cause = "there is no space left on the disk" if full else str(error).splitlines()[0]
        fix = (
            "Free some space" if full else "Check that compiled/ and reports/ are writable folders"
        )
        raise BuildError(
            f"cannot write the build: {cause}",
            f"{fix}, then compile again. The last build is intact.",
        ) from None
