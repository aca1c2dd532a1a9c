"""The docs' autoevals grader runs with that library, against a stand-in endpoint on loopback."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.scoring.support import by_metric, with_saved
from tests.support import CHECKOUT, Bench, gold_case


class StandIn(BaseHTTPRequestHandler):
    """Chooses "the same details" unless the submitted answer is Cusco, and then "disagrees"."""

    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.requests.append(request)
        said = json.dumps({"choice": "D" if "Cusco" in request else "C", "reasons": "Compared."})
        call = {"name": "select_choice", "arguments": said}
        message = {
            "role": "assistant",
            "tool_calls": [{"id": "1", "type": "function", "function": call}],
        }
        reply = {
            "id": "1",
            "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}],
        }
        reply["output"] = [call | {"type": "function_call", "call_id": "1"}]  # the Responses API
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_the_docs_judge_grades_each_answer_once(endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{endpoint.server_port}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-real-key")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    section = (CHECKOUT / "docs/benchmarks.md").read_text().partition("## Another library")[2]
    code, table = re.findall(r"```\w+\n(.*?)```", section, re.S)
    Bench(tmp_path).write("judge.py", code)
    cases = [
        gold_case(name, lanes=["answer"], input="Capital of Peru?", expected={"answer": "Lima"})
        for name in "ab"
    ]
    workspace = with_saved(
        Bench(tmp_path), cases, table, s={"a": {"answer": "It is Lima"}, "b": {"answer": "Cusco"}}
    )
    results = [workspace.score("s") for _ in range(2)]
    assert [(result.failures, by_metric(result)["factual"]["value"]) for result in results] == [
        ([], 0.5)
    ] * 2
    assert len(endpoint.requests) == 2
