"""Call a Python scorer in a child process, under the user's interpreter.

This script may use only Python 3.8's standard library. It reads one case a line, and writes a
"prediction" or an "error" for each. Its first line of output says whether the function could be
loaded, and from which files.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import sys
from collections.abc import Awaitable, Callable
from functools import lru_cache, reduce
from typing import Any, TextIO

_READING_EVENTS = {"open", "sqlite3.connect", "os.listdir", "os.scandir"}
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


def main(journal: str, reports_reads: str, target: str, *import_path: str) -> None:
    if journal:
        _record_writes(journal)
    opened = _watch_files() if reports_reads else dict
    requests, replies = _take_standard_streams()
    sys.path[:] = [
        *import_path,
        *(entry for entry in sys.path if entry != os.path.dirname(__file__)),
    ]
    del sys.argv[1:]
    try:
        function, module_file = _load(target)
    except BaseException as error:
        print(json.dumps(_failure(error)), file=replies, flush=True)
        return
    print(
        json.dumps({"files": [*module_file, *_user_files()], **opened()}), file=replies, flush=True
    )
    for line in requests:
        modules = len(sys.modules)
        try:
            prediction = function(json.loads(line))
            if isinstance(prediction, Awaitable):
                prediction = _event_loop().run_until_complete(prediction)
            reply = {"prediction": prediction}
        except BaseException as error:
            reply = _failure(error)
        if len(sys.modules) != modules:
            reply["files"] = _user_files()
        print(_as_json({**reply, **opened()}), file=replies, flush=True)


def _record_writes(journal: str) -> None:
    """Record each file that the scorer writes, so that --resume does not take it for an edit."""
    descriptor, recorded = os.open(journal, os.O_WRONLY | os.O_APPEND), set()

    def hook(event: str, args: tuple[Any, ...]) -> None:
        is_write = event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)
        if is_write or event in ("os.rename", "os.remove"):
            for name in args[: 2 if event == "os.rename" else 1]:
                if not isinstance(name, int) and (path := os.path.realpath(name)) not in recorded:
                    recorded.add(path)
                    os.write(descriptor, b"\n" + json.dumps({"wrote": os.fsdecode(path)}).encode())

    sys.addaudithook(hook)


def _watch_files() -> Callable[[], dict[str, Any]]:
    """Return a function that lists the files that were read or written since its last call.

    A grade is reused only while the files that its grader read are the same.
    """
    new: dict[str, set[str]] = {"read": set(), "written": set()}

    def hook(event: str, args: tuple[Any, ...]) -> None:
        if event in _READING_EVENTS and not isinstance(args[0], (int, type(None))):
            if event == "os.listdir" and "importlib" in sys._getframe(1).f_code.co_filename:
                return
            name = os.fsdecode(args[0])
            if event == "sqlite3.connect" and name.startswith("file:"):
                name = name[len("file:") :].partition("?")[0]
            is_write = event == "open" and args[2] & (os.O_WRONLY | os.O_CREAT)
            new["written" if is_write else "read"].add(os.path.abspath(name))

    def report() -> dict[str, Any]:
        found = {
            key: [path for path in names.copy() if _is_data_file(path)]
            for key, names in new.items()
        }
        for names in new.values():
            names.clear()
        return found

    sys.addaudithook(hook)
    return report


def _is_data_file(path: str) -> bool:
    is_passing = (
        path.startswith(("/proc/", "/sys/")) or "__pycache__" in path or "/goldcase-specs-" in path
    )
    return not (is_passing or _is_library(path) or path in (__file__, os.getcwd()))


def _take_standard_streams() -> tuple[TextIO, TextIO]:
    """Return private copies of stdin and stdout, and redirect stdout to stderr.

    Nothing that the scorer prints, even from C, can then be taken for an answer.
    """
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def _load(target: str) -> tuple[Callable[[Any], Any], list[str]]:
    location, _, name = target.rpartition(":")
    module = _load_file(location) if location.endswith(".py") else importlib.import_module(location)
    function: Any = reduce(getattr, name.split("."), module)
    if not callable(function):
        raise TypeError(f"{name} is not a function")
    file = getattr(module, "__file__", None)
    return function, [file] if file else []


def _load_file(path: str) -> Any:
    folder, name = os.path.split(os.path.abspath(path[: -len(".py")]))
    # A file inside a package is imported as part of it, so that its relative imports work.
    in_package = False
    while os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name, in_package = f"{package}.{name}", True
    working_folder = sys.path.index(os.getcwd())
    sys.path.insert(working_folder, folder)
    if in_package:
        return importlib.import_module(name)
    spec: Any = importlib.util.spec_from_file_location(name, os.path.abspath(path))
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return module


def _user_files() -> list[str]:
    # From __dict__, since asking a lazy module for an attribute would import all of it.
    files = (getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()])
    return [file for file in files if isinstance(file, str) and _is_user_file(file)]


def _is_library(file: str) -> bool:
    return file.startswith(_STANDARD_LIBRARY) or bool(_LIBRARY_FOLDERS & set(file.split(os.sep)))


def _is_user_file(file: str) -> bool:
    return not _is_library(file) and file != __file__ and os.path.isfile(file)


@lru_cache(maxsize=None)  # noqa: UP033
def _event_loop() -> Any:
    """Return one loop for all cases, since async clients are bound to the first loop they use."""
    import asyncio

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop


def _failure(error: BaseException) -> dict[str, Any]:
    import traceback

    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if _is_user_file(frame[0])
    ]
    where = f" at {os.path.relpath(frames[-1][0])}:{frames[-1][1]}" if frames else ""
    return {
        "error": f"{type(error).__name__}{where}: {error}".rstrip(": "),
        "traceback": traceback.format_exc(),
    }


def _as_json(reply: dict[str, Any]) -> str:
    try:
        return json.dumps(reply, default=_plain)
    except Exception as error:
        return json.dumps({"invalid": f"the prediction is not JSON: {error}"})


def _plain(value: Any) -> Any:
    """Convert an array, scalar, pydantic model, time, dataclass, enum or decimal for JSON."""
    for method in ("tolist", "model_dump", "isoformat"):
        if hasattr(value, method):
            return getattr(value, method)()
    if hasattr(value, "__dataclass_fields__"):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    if hasattr(value, "_value_"):
        return value.value
    if hasattr(value, "__float__"):
        return float(value)
    raise TypeError(f"it holds a {type(value).__name__}")


if __name__ == "__main__":
    main(*sys.argv[1:])
