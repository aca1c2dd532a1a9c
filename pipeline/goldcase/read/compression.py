"""Open a file that may be compressed, without letting a small one unpack to a huge one."""

import gzip
import zlib
from io import BufferedIOBase
from pathlib import Path

from goldcase.core import limits
from goldcase.core.errors import InputError
from goldcase.read.files import RawFile

GZIP_MAGIC = b"\x1f\x8b"
GZIP_ERRORS = (EOFError, gzip.BadGzipFile, zlib.error)


def open_bytes(path: Path) -> BufferedIOBase:
    """Open a file for reading, unpacking it if its content is gzip.

    The suffix is ignored, since a browser may unpack a download and keep its .gz, or the reverse.
    """
    return gzip.open(path) if _is_gzip(path) else path.open("rb")


def check_gzip(file: RawFile) -> None:
    """Raise InputError if a gzip file is damaged or unpacks to more than the limit.

    This separate pass takes seconds, where parsing up to the limit would take minutes.
    """
    if not _is_gzip(file.path):
        return
    size_limit = SizeLimit(file)
    try:
        with gzip.open(file.path) as stream:
            while piece := stream.read(limits.MIB):
                size_limit.spend(len(piece))
    except GZIP_ERRORS as error:
        cause = "is cut off" if isinstance(error, EOFError) else f"is damaged ({error})"
        raise InputError(f"{file.name}: the gzip data {cause}", "Fetch it again.") from None


class SizeLimit:
    """Counts the bytes that a file unpacks to, and raises InputError past the limit."""

    def __init__(self, file: RawFile) -> None:
        self._name = file.name
        self._left = max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * file.path.stat().st_size)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise InputError(
                f"{self._name} unpacks to over the limit of {limits.UNPACKED_BYTES // limits.MIB} "
                f"MiB and {limits.UNPACKED_RATIO} times its own size",
                "If that is meant, save it as plain CSV or JSON Lines, which may be of any size.",
            )


def _is_gzip(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(GZIP_MAGIC)) == GZIP_MAGIC
