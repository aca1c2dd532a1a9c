"""Write an export's folder. It replaces an earlier export there, and nothing else."""

import hashlib
import json
from collections.abc import Collection
from contextlib import ExitStack, suppress
from pathlib import Path

from goldcase.core.disk import holding
from goldcase.core.errors import ConfigError
from goldcase.core.file_hashes import sha256_of
from goldcase.core.names import listing, quote
from goldcase.core.results import Row
from goldcase.export.base import Files, json_file

RECEIPT = "goldcase-export.json"
_NOT_FOR_EXPORTS = ("raw", "compiled", "runs")
_ELSEWHERE = "Give --out a folder of its own."


def check_folder(root: Path, out: Path) -> None:
    for name in _NOT_FOR_EXPORTS:
        if out.resolve().is_relative_to((root / name).resolve()):
            raise ConfigError(f"--out: an export may not go in {name}/", _ELSEWHERE)


def write_folder(out: Path, files: Files, starters: Collection[str], about: Row) -> list[str]:
    """Write an export's files, and return warnings about those that were there."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        with holding(out):
            return _replace(out, files, starters, about)
    except OSError as error:
        cause = "it is not a folder" if out.is_file() else error.strerror
        place = quote(error.filename or out, 200)
        raise ConfigError(f"--out: cannot write to {place}: {cause}", _ELSEWHERE) from None


def _replace(out: Path, files: Files, starters: Collection[str], about: Row) -> list[str]:
    earlier, hashes = (
        _earlier(out),
        {file: hashlib.sha256(files[file]).hexdigest() for file in files},
    )
    present = {name: sha256_of(out / name) for name in earlier | hashes if (out / name).exists()}
    foreign = [
        name for name in present if present[name] not in (earlier.get(name), hashes.get(name))
    ]
    for name in (name for name in foreign if name not in starters):
        why = "was changed after it was exported" if name in earlier else "is not from an export"
        raise ConfigError(f"--out: {quote(out / name, 200)} {why}", f"Move it away. {_ELSEWHERE}")
    new = {name: files[name] for name in files if name not in foreign}
    new[RECEIPT] = json_file(about | {"files": hashes})
    with ExitStack() as cleanup:
        staged = {out / name: (out / name).with_name(f".{Path(name).name}.new") for name in new}
        for path, content in zip(staged.values(), new.values(), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            cleanup.callback(path.unlink, missing_ok=True)
            path.write_bytes(content)
        # A file that this export lacks may hold what it leaves out, such as the holdout.
        for name in (removed := sorted(present.keys() - files.keys())):
            (out / name).unlink()
        for home, path in staged.items():
            path.replace(home)
    warnings = [f"removed the earlier export's {listing(removed)}"] if removed else []
    if foreign:
        warnings.append(f"kept your {listing(foreign)}; delete it to get a new one")
    return warnings


def _earlier(out: Path) -> dict[str, str]:
    """Return the hash of each file of an earlier export that is inside the folder."""
    with suppress(FileNotFoundError):
        try:
            files = json.loads((out / RECEIPT).read_bytes())["files"]
            inside = out.resolve()
            return {
                file: files[file] for file in files if (out / file).resolve().is_relative_to(inside)
            }
        except (ValueError, LookupError, TypeError):
            cause = f"--out: {quote(out / RECEIPT, 200)} is damaged"
            raise ConfigError(cause, f"Delete the earlier export. {_ELSEWHERE}") from None
    return {}
