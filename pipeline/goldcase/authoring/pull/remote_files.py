"""Copy the files that an fsspec URL matches, such as a bucket's, if raw/ lacks them."""

import re
import shutil
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import PurePosixPath
from typing import Any

from goldcase.authoring.naming import source_name
from goldcase.authoring.pull.folder import PullFolder
from goldcase.compile.population.window import TimeRange, dates_in
from goldcase.core.canonical import sha256
from goldcase.core.errors import GoldcaseError, InputError
from goldcase.core.globs import is_litter
from goldcase.core.names import quote
from goldcase.core.progress import Progress
from goldcase.core.results import Row
from goldcase.read.files import split_suffix

_PARTITION = re.compile(r"year=([0-9]{4})/month=([0-9]{1,2})/day=([0-9]{1,2})/")
_VERSION_KEYS = ("size", "ETag", "etag", "generation", "mtime", "LastModified", "last_modified")
_MARGIN = timedelta(days=1)  # a file may be dated in another zone than the window's


def copy_files(
    url: str, folder: PullFolder, window: TimeRange, progress: Progress
) -> Iterator[Row]:
    """Yield a row for each file that is copied. One that changed is copied again, beside it."""
    import fsspec

    try:
        store, pattern = fsspec.core.url_to_fs(url, skip_instance_cache=True)
        found = store.glob(pattern, detail=True)
        files = {
            path: about
            for path, about in sorted(found.items())
            if about["type"] == "file" and not is_litter(PurePosixPath(path).name)
        }
        if not files:
            raise InputError("no file matches `from`", "End it in a glob, such as /*.jsonl.gz")
        had = folder.names()
        for path, about in files.items():
            day, stem = _dated(path, store)
            identity = f"_p{sha256(path)[:6]}_"
            version = "_v" + sha256(repr([about.get(key) for key in _VERSION_KEYS]))[:6]
            copies = [name for name in had if identity in name]
            if day < (window.start - _MARGIN).date() or any(version in name for name in copies):
                continue
            suffix = split_suffix(PurePosixPath(path).name)[1]
            name = folder.name_for(f"{stem}{identity}{len(copies) + 1:03}{version}{suffix}")
            progress(f"pulling {name}")
            with store.open(path, "rb") as remote, folder.writing(name) as local:
                shutil.copyfileobj(remote, local)
                if (size := local.tell()) != about["size"]:
                    raise InputError(f"{quote(path, 200)} changed as it was copied", "Pull again.")
            yield {"file": name, "start": None, "end": None, "rows": None, "bytes": size}
    except (GoldcaseError, ImportError):
        raise
    except Exception as error:  # each store has errors of its own, and they may quote a key
        fix = "Check `from`, the keys in the environment, and that this disk has room."
        raise InputError(f"cannot copy the files ({type(error).__name__})", fix) from None


def _dated(path: str, store: Any) -> tuple[date, str]:
    """Return a file's date, and a stem that has it: from its name, its folders or its own time."""
    folders, _, name = path.rpartition("/")
    stem = split_suffix(name)[0]
    if days := dates_in(name, UTC):
        # A range of dates gets its last alone, since a file's name may have only one.
        return max(days), stem if len(days) == 1 else f"{source_name(name)}_{max(days)}"
    partitioned = _PARTITION.sub(r"\1-\2-\3/", f"{folders}/")
    for days in filter(None, (dates_in(part, UTC) for part in partitioned.split("/")[::-1])):
        return max(days), f"{max(days)}T23-59Z_{stem}"
    written: datetime = store.modified(path).astimezone(UTC)
    return written.date(), f"{written:%Y-%m-%dT%H-%MZ}_{stem}"
