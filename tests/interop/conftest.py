"""`make test-interop`: each export is read by the tool that it is for, with no network."""

import socket

import pytest

from tests.scoring.support import ranking_case
from tests.support import Bench

AWKWARD = {
    "plain": "Who is Shen?",
    "沈 砚秋": "他是哪家公司的？\n第二行\u2028第三行",
    "{{7*7}}": "{{7*7}} {% raw %} {# note #} {{ env.HOME }}",
    "file://check.cjs": "file://check.cjs",
    "007": '["a", "b"]',
}


def pytest_collection_modifyitems(items):
    for item in items:  # other tools' deprecations are not ours
        item.add_marker(pytest.mark.filterwarnings("ignore"))


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    def refuse(*_):
        raise OSError("this test uses no network")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    for name in ("HF_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


@pytest.fixture
def texts():
    return AWKWARD


@pytest.fixture
def scored_by(tmp_path):
    """Five ranking cases, whose gold is the second of a, b and "c d", with the given scorers."""

    def workspace(scorers=""):
        cases = [
            ranking_case(case_id, ["a", "b", "c d"], gold_target="b", input_text=text)
            for case_id, text in AWKWARD.items()
        ]
        made = Bench(tmp_path).catalog(cases, scorers)
        made.compile()
        return made

    return workspace
