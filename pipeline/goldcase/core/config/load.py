"""Read goldcase.toml, and say on which line it is wrong."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from goldcase.core.config.base import ConfigTable, SettingError
from goldcase.core.disk import decode_handwritten
from goldcase.core.errors import ConfigError
from goldcase.core.names import quote

CONFIG_FILE = "goldcase.toml"
_LISTS_OF_TABLES = (("gates",), ("privacy", "allow"))
_TYPE_LABEL = re.compile(r"(list|dict)\[|constrained-|\[key\]")

AnyTable = TypeVar("AnyTable", bound=ConfigTable)


def read_config(path: Path) -> str:
    try:
        data = path.read_bytes()
        return decode_handwritten(data)
    except OSError as error:
        fix = "Run `goldcase init` to start a workspace, or name one with -C."
        raise ConfigError(f"cannot read {path}: {error.strerror}", fix) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{CONFIG_FILE}:{line} is not UTF-8", "Save it as UTF-8.") from None


def validated(model: type[AnyTable], table: dict[str, Any], *prefix: str) -> AnyTable:
    try:
        return model.model_validate(table)
    except ValidationError as failure:
        error = failure.errors()[0]
    key = (*prefix, *_key_of(error["loc"]))
    if isinstance(inner := error.get("ctx", {}).get("error"), SettingError):
        raise SettingError(key + inner.key, inner.cause, inner.fix)
    if error["type"] == "missing":
        example = ', such as  [window] timezone = "UTC"' if key[0] == "window" else ""
        raise SettingError(key, "required, but not set", f"Add it{example}.")
    if error["type"] == "list_type" and key in _LISTS_OF_TABLES:
        raise SettingError(key, "it is a list of tables", f"Head each with  [[{'.'.join(key)}]]")
    wanted = re.sub(r"a valid dictionary.*", "a table", error["msg"]).replace("Input", "It")
    raise SettingError(key, f"{quote(error['input'])} is not allowed here", f"{wanted}.")


def _key_of(location: tuple[int | str, ...]) -> Iterator[str]:
    """Yield the key of a pydantic error's location, with lists of tables numbered from 1."""
    for before, part in pairwise(("", *location)):
        if isinstance(part, int) and before in [key[-1] for key in _LISTS_OF_TABLES]:
            yield str(part + 1)
        elif isinstance(part, str) and not _TYPE_LABEL.match(part):
            yield part


def line_of(key: tuple[str, ...], text: str) -> int | None:
    """Return the line that sets `key`, or the nearest table around it."""
    best, best_depth, table = None, 0, ()  # type: tuple[int | None, int, tuple[str, ...]]
    seen: Counter[tuple[str, ...]] = Counter()
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(r"\s*\[+([^\]]+)\]", line):
            path = _key_path(header[1])
            seen[path] += 1
            for listed in _LISTS_OF_TABLES:
                if path[: len(listed)] == listed:
                    path = (*listed, str(seen[listed]), *path[len(listed) :])
            path = table = path or table
        else:
            path = table + _key_path(line.partition("=")[0])
        depth = min(len(path), len(key))
        if path[:depth] == key[:depth] and depth > best_depth:
            best, best_depth = number, depth
    return best


def _key_path(spelling: str) -> tuple[str, ...]:
    path: tuple[str, ...] = ()
    with suppress(tomllib.TOMLDecodeError):
        node = tomllib.loads(f"{spelling} = 0")
        while node:
            ((name, node),) = node.items()
            path += (name,)
    return path
