import queue
import sys
from types import SimpleNamespace

import pytest

from goldcase.cli import output


def stderr(monkeypatch, is_terminal, seconds):
    written = queue.Queue()
    stream = SimpleNamespace(write=written.put, flush=lambda: None, isatty=lambda: is_terminal)
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(output, "_QUIET_SECONDS", seconds)
    monkeypatch.setattr(output, "_SECONDS_BETWEEN_LOG_LINES", seconds)
    return written


@pytest.mark.parametrize(
    ("is_terminal", "line", "at_the_end"),
    [(False, "reading a.csv\n", []), (True, "\r\x1b[Kreading a.csv", ["\r\x1b[K"])],
)
def test_long_work_shows_its_step(monkeypatch, is_terminal, line, at_the_end):
    written = stderr(monkeypatch, is_terminal, seconds=0.01)
    with output.progress_display() as progress:
        progress("reading a.csv")
        assert line in iter(lambda: written.get(timeout=60), None)
    assert list(written.queue) == at_the_end


def test_short_work_is_quiet(monkeypatch):
    written = stderr(monkeypatch, is_terminal=True, seconds=600)
    with output.progress_display() as progress:
        progress("reading a.csv")
    assert written.empty()
