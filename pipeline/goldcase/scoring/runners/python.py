"""Call a Python function, in child processes."""

import re
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from goldcase.core.errors import RunError
from goldcase.core.json_values import decode
from goldcase.core.names import quote
from goldcase.lanes.base import ReadyCase
from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.base import Answered, Scratch, taken
from goldcase.scoring.runners.child import Child, Silence
from goldcase.scoring.runners.code import CodeRunner
from goldcase.scoring.scorer import Scorer

_WORKER = Path(__file__).with_name("python_worker.py")
_SECONDS_TO_LOAD = 300  # a model may have to be read first
_FIXES = {
    "ModuleNotFoundError": 'Name the Python that has it:  interpreter = ".venv/bin/python"',
    "FileNotFoundError": "Paths are taken from goldcase.toml's folder.",
    "AttributeError": "Check the name after the colon.",
}


class PythonRunner(CodeRunner):
    def __init__(self, root: Path, scorer: Scorer, scratch: Scratch) -> None:
        super().__init__(root, scorer, scratch)
        self._target = str(scorer.config.python)
        self._load().close(kindly=True)

    def answer(self, pending: deque[ReadyCase]) -> Answered:
        child = None
        try:
            for case in taken(pending):
                child = child or self._load()
                try:
                    reply = self._ask(child, case)
                except Silence as silence:
                    reply = silence.reply()
                    child.close(kindly=False)
                    child = None
                yield case, reply
        finally:
            if child:
                child.close(kindly=True)

    def _ask(self, child: Child, case: ReadyCase) -> Reply:
        child.send(self.request(case))
        asked_at = time.monotonic()
        if (line := child.read_line(asked_at + self.scorer.timeout)) is None:
            raise self.timed_out(child)
        elapsed_ms = (time.monotonic() - asked_at) * 1000
        try:
            said = decode(line.decode())
        except ValueError as error:
            return Reply(error="invalid", detail=str(error))
        self._note_imports(said)
        if "invalid" in said:
            return Reply(error="invalid", detail=said["invalid"])
        if "error" in said:
            trace = f"{case.case_id} in {case.lane.name}:\n{said['traceback']}"
            self.transcript.add(trace.encode(errors="replace"), lines=0)
            return Reply(error="crash", detail=said["error"], elapsed_ms=elapsed_ms)
        return Reply(said["prediction"], elapsed_ms=elapsed_ms)

    def _load(self) -> Child:
        child = self.start(
            [
                self._interpreter(),
                str(_WORKER),
                str(self.journal_path or ""),
                "reads" if self.scorer.is_grader else "",
                self._placed(),
                *self._import_path(),
            ]
        )
        with ExitStack() as on_failure:
            on_failure.callback(child.close, kindly=False)
            said = self._greeting(child)
            if "error" in said:
                fix = _FIXES.get(re.split(r"\W", said["error"])[0], "Mend it, and score again.")
                raise RunError(f"cannot load {quote(self._target, 200)}: {said['error']}", fix)
            self._note_imports(said)
            on_failure.pop_all()
        return child

    def _greeting(self, child: Child) -> dict[str, Any]:
        seconds = max(_SECONDS_TO_LOAD, self.scorer.timeout)
        deadline = time.monotonic() + seconds
        try:
            while (line := child.read_line(deadline)) is not None:
                if line.startswith((b'{"files"', b'{"error"')):
                    return dict(decode(line.decode()))
                child.skip(line)  # from a wrapper script, or sitecustomize
        except Silence as silence:
            return {"error": silence.detail}
        return {"error": f"it was still loading after {seconds:g} s"}

    def _note_imports(self, said: dict[str, Any]) -> None:
        for key, names in (("read", self.sources.read), ("written", self.sources.written)):
            names.update([self.sources.name_of(Path(path)) for path in said.get(key, ())])
        files = ((self.folder / name).resolve() for name in said.get("files", ()))
        self.add_sources(files, 'Name the folder that holds the package:  rev_paths = ["src"]')

    def _interpreter(self) -> str:
        named = self.scorer.config.interpreter
        if not named or "/" not in named:
            return named or sys.executable
        # A revision has an environment of its own only if its setup made one.
        own, todays = (folder / Path(named).expanduser() for folder in (self.folder, self.root))
        return str(own if own.exists() else todays)

    def _placed(self) -> str:
        """Return the target, with a file that is inside `rev_paths` taken from the revision."""
        place = self._target.rpartition(":")[0]
        paths = self.scorer.config.rev_paths
        is_old = place.endswith(".py") and any(map(Path(place).is_relative_to, paths))
        return f"{self.checkout}/{self._target}" if is_old else self._target

    def _import_path(self) -> Iterator[str]:
        for name in self.scorer.config.rev_paths:
            path = (self.checkout / name).resolve()
            is_importable = path.is_file() or (path / "__init__.py").is_file()
            yield str(path.parent if is_importable else path)
        yield from dict.fromkeys(map(str, (self.checkout, self.folder)))
