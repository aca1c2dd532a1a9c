"""Exchange lines with a child process, which can neither block this process nor outlive it."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from goldcase.core import limits
from goldcase.core.errors import RunError
from goldcase.core.names import quote
from goldcase.core.pools.pool import POLL_SECONDS
from goldcase.scoring.calls import Reply
from goldcase.scoring.runners.transcript import Transcript

_SECONDS_TO_EXIT = 2.0
_CHUNK_BYTES = 1 << 16
_LINES_KEPT = 100
_TAIL_BYTES = 2_000


class Stopped(Exception):
    """The run was interrupted."""


class Silence(Exception):
    """The child gave no answer. `error` is the kind of error to record for the current case."""

    def __init__(self, error: str, detail: str, exit_code: int | None = None) -> None:
        super().__init__(detail)
        self.error, self.detail, self.exit_code = error, detail, exit_code

    def reply(self) -> Reply:
        return Reply(error=self.error, detail=self.detail)


class Child:
    def __init__(
        self,
        argv: Sequence[str],
        folder: Path,
        env: Mapping[str, str],
        transcript: Transcript,
        stop: threading.Event,
        mask: Callable[[str], str],
    ) -> None:
        self._transcript, self._stop, self._mask = transcript, stop, mask
        # We hold the reading end too, so that writing to a dead child raises no SIGPIPE.
        self._stdin_reader, self._stdin_writer = os.pipe()
        try:
            self._process = subprocess.Popen(
                argv,
                cwd=folder,
                env=env,
                stdin=self._stdin_reader,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,  # so that its own children can be ended with it
            )
        except OSError as error:
            os.close(self._stdin_reader)
            os.close(self._stdin_writer)
            raise cannot_start(argv[0], str(error.strerror)) from None
        os.set_blocking(self._stdin_writer, False)
        assert self._process.stdout
        assert self._process.stderr
        self._outputs = [self._process.stdout, self._process.stderr]
        self._selector = selectors.PollSelector()
        self._selector.register(self._process.stdout, selectors.EVENT_READ, self._on_stdout)
        self._selector.register(self._process.stderr, selectors.EVENT_READ, self._on_stderr)
        self._unsent, self._partial = bytearray(), bytearray()
        self._lines: deque[bytes] = deque()
        self._tail = b""
        self._reading = True
        self.takes_input = True

    def send(self, line: str) -> None:
        if not self._unsent:
            self._selector.register(self._stdin_writer, selectors.EVENT_WRITE)
        self._unsent += f"{line}\n".encode()
        self._tail = b""

    def end_input(self) -> None:
        """Close the child's stdin once everything that was sent has been written."""
        if self.takes_input and not self._unsent:
            os.close(self._stdin_writer)
        self.takes_input = False

    def read_line(self, deadline: float) -> bytes | None:
        """Return the next line, or None at the deadline. Raise Silence if no more can come."""
        while not self._lines:
            if self._stop.is_set():
                raise Stopped
            if len(self._partial) > limits.RECORD_BYTES:
                limit = f"{limits.RECORD_BYTES // limits.MIB} MiB"
                raise Silence("invalid", f"it wrote a line that is over the limit of {limit}")
            if (left := deadline - time.monotonic()) <= 0:
                return None
            exit_code = self._process.poll()
            is_ending = exit_code is not None or not self._reading
            if not self._pump(0.005 if is_ending else min(left, POLL_SECONDS)):
                if exit_code is not None and not self._partial:
                    raise Silence("crash", _describe_exit(exit_code) + self.last_words(), exit_code)
                if exit_code is not None:
                    self._on_stdout(b"\n")
        return self._lines.popleft()

    def skip(self, line: bytes) -> None:
        """Log a line of stdout that was not an answer."""
        if line.strip():
            self._on_stderr(line + b"\n")

    def last_words(self) -> str:
        """Return a clause for an error message that quotes the child's output since `send`."""
        printed = self._mask(self._tail.decode(errors="replace"))  # before a cut can split a value
        lines = [line.strip() for line in printed.splitlines()]
        # Node ends a stack trace with its own version, so prefer a line that names an error.
        candidates = [line for line in lines if "Error" in line] or list(filter(None, lines))
        return f"; it printed {quote(candidates[-1], 200)}" if candidates else ""

    def close(self, *, kindly: bool) -> Iterable[bytes]:
        """Kill the child and all that it started, and return the last lines that it wrote.

        With `kindly`, it first gets a moment to exit by itself.
        """
        last_lines: deque[bytes] = deque(maxlen=_LINES_KEPT)
        self.end_input()
        deadline = time.monotonic() + (_SECONDS_TO_EXIT if kindly else 0)
        with suppress(Silence, Stopped):
            while (line := self.read_line(deadline)) is not None:
                self.skip(line)
                last_lines.append(line)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        for output in self._outputs:
            output.close()
        os.close(self._stdin_reader)
        if self._unsent:
            os.close(self._stdin_writer)
        return last_lines

    def _pump(self, seconds: float) -> bool:
        """Write to and read from the child's pipes, and return whether any of them was ready."""
        ready = self._selector.select(seconds)
        for key, _ in ready:
            if key.data is None:
                self._write()
            elif data := os.read(key.fd, _CHUNK_BYTES):
                key.data(data)
            else:
                self._selector.unregister(key.fileobj)
                self._reading &= key.fileobj is not self._process.stdout
        return bool(ready)

    def _write(self) -> None:
        with suppress(BlockingIOError):
            del self._unsent[: os.write(self._stdin_writer, self._unsent[:_CHUNK_BYTES])]
        if not self._unsent:
            self._selector.unregister(self._stdin_writer)
            if not self.takes_input:
                os.close(self._stdin_writer)

    def _on_stdout(self, data: bytes) -> None:
        self._partial += data
        if b"\n" in data:
            *lines, self._partial = self._partial.split(b"\n")
            self._lines += map(bytes, lines)

    def _on_stderr(self, data: bytes) -> None:
        self._transcript.add(data, data.count(b"\n"))
        self._tail = (self._tail + data)[-_TAIL_BYTES:]


def cannot_start(program: str, cause: str) -> RunError:
    fix = "Check its name, and that it is executable. A path is taken from the workspace."
    return RunError(f"cannot start {quote(program, 200)}: {cause}", fix)


def _describe_exit(exit_code: int) -> str:
    if exit_code >= 0:
        return f"it exited with code {exit_code}"
    return f"it was ended by signal {-exit_code} ({signal.strsignal(-exit_code)})"
