"""`pull` from Phoenix's own server. That binds every interface, so it gets a network of its own."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

SPANS = 2_500  # three pages


def test_all_pages_come_and_their_documents_are_drafted(tmp_path):
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c"]
    if subprocess.run([*isolated, "ip link set lo up"], capture_output=True).returncode:
        pytest.skip("this machine cannot make a network namespace with only loopback")
    script = 'ip link set lo up && exec "$0" -m tests.interop.test_phoenix "$1"'
    subprocess.run([*isolated, script, sys.executable, tmp_path], check=True, timeout=600)


def until(is_ready):
    import httpx

    for _ in range(300):
        with suppress(httpx.HTTPError):
            if is_ready():
                return
        time.sleep(1)
    raise TimeoutError


def pull_and_draft(root):
    from phoenix.client import Client

    from tests.services import pull_table, span
    from tests.support import Bench, rows

    url, noon = "http://127.0.0.1:6006", datetime.now(UTC) - timedelta(days=1)
    client = Client(base_url=url)
    until(client.projects.list)
    spans = [
        span("phoenix", f"{n:032x}", noon.isoformat(), f"Question {n}?")
        | {"name": "ask", "status_code": "OK", "span_kind": "RETRIEVER"}
        for n in range(1, SPANS + 1)
    ]
    for one in spans:
        one["attributes"] |= {"retrieval.documents.0.document.id": "d1", "output.value": "Lima"}
    client.spans.log_spans(project_identifier="assistant", spans=spans)
    until(lambda: len(client.spans.get_spans(project_identifier="assistant", limit=9_999)) == SPANS)
    window = '[window]\ntimezone = "UTC"\ndays = 3\nend = "today"\n'
    workspace = Bench(root).configure(window + pull_table("phoenix", url))
    assert sum(file["rows"] for file in workspace.pull().files) == SPANS
    workspace.draft(where=f"task_id = '{7:032x}'")
    ledger = workspace.compile().ledger
    assert sum(file["accepted"] for file in ledger if file["kind"] == "export") == SPANS
    query = "SELECT input, candidate_ref FROM cases JOIN candidates USING (case_id)"
    assert rows(workspace, query) == [('"Question 7?"', "d1")]


if __name__ == "__main__":
    settings = {
        "PHOENIX_WORKING_DIR": f"{sys.argv[1]}/server",
        "PHOENIX_HOST": "127.0.0.1",
        "PHOENIX_TELEMETRY_ENABLED": "false",
        "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
    }
    command = [Path(sys.executable).with_name("phoenix"), "serve"]
    with subprocess.Popen(command, env=os.environ | settings) as server:
        try:
            pull_and_draft(Path(sys.argv[1]))
        finally:
            server.kill()
