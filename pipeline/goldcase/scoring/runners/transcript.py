"""Keep what a scorer printed, apart from its answers."""

import threading
from collections import deque

from goldcase.core import limits


class Transcript:
    """Counts every printed line, and keeps the latest output up to a size limit."""

    def __init__(self) -> None:
        self.noise_lines = 0
        self._kept: deque[bytes] = deque()
        self._size = 0
        self._lock = threading.Lock()

    def add(self, output: bytes, lines: int = 1) -> None:
        with self._lock:
            self.noise_lines += lines
            self._kept.append(output[-limits.LOG_BYTES :])
            self._size += len(self._kept[-1])
            while self._size > limits.LOG_BYTES:
                self._size -= len(self._kept.popleft())

    def text(self) -> str:
        return b"".join(self._kept).decode(errors="replace")
