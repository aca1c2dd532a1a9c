"""The release's number, and a hash of the code for the keys of the cache."""

import hashlib
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

__version__ = "0.8.0"


_OWN = ("goldcase", "goldcase_schemas")
_LIBRARIES = (
    "duckdb fastexcel htpy markdown_it_py orjson pandera phonenumbers polars pyarrow pydantic "
    "pyyaml rfc8785 tlds tzdata".split()
)


@cache
def code_version() -> str:
    """Return a hash of goldcase's code, which can change without a release."""
    digest = hashlib.sha256(repr((sys.version_info[:2], _library_releases())).encode())
    for package in _OWN:
        spec = find_spec(package)
        assert spec
        assert spec.origin
        for folder, inner, files in os.walk(Path(spec.origin).parent):
            inner[:] = sorted(name for name in inner if not name.startswith(("_", ".")))
            for name in sorted(name for name in files if not name.startswith(".")):
                with open(os.path.join(folder, name), "rb") as stream:
                    digest.update(stream.read())
    return digest.hexdigest()


def _library_releases() -> list[str]:
    """Return the libraries' versions from their folders, which is quicker than their metadata."""
    folders = (
        folder for folder in sys.path if os.path.isdir(folder) and os.access(folder, os.R_OK)
    )
    names = {name.lower() for folder in folders for name in os.listdir(folder)}
    return sorted(
        name for name in names if name.endswith(".dist-info") and name.split("-")[0] in _LIBRARIES
    )
