"""A stand-in for Langfuse, LangSmith and Phoenix on loopback. Its traces are invented."""

import base64
import json
import threading
from contextlib import contextmanager
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

SECRET = "kept-out-of-every-file"
KEYS = dict.fromkeys(("LANGFUSE_SECRET_KEY", "LANGSMITH_API_KEY", "PHOENIX_API_KEY"), SECRET)
KEYS["LANGFUSE_PUBLIC_KEY"] = "public"
_BASIC = "Basic " + base64.b64encode(f"public:{SECRET}".encode()).decode()
# For each path: the header with the key, its value, the names of the period's edges, and the reply.
_ROUTES = {
    "/api/public/v2/observations": (
        ("Authorization", _BASIC),
        ("fromStartTime", "toStartTime"),
        lambda rows, cursor: {"data": rows, "meta": {"cursor": cursor} if cursor else {}},
    ),
    "/api/v2/runs/query": (
        ("x-api-key", SECRET),
        ("min_start_time", "max_start_time"),
        lambda rows, cursor: {"items": rows, "next_cursor": cursor},
    ),
    "/v1/projects/assistant/spans": (
        ("Authorization", f"Bearer {SECRET}"),
        ("start_time", "end_time"),
        lambda rows, cursor: {"data": rows, "next_cursor": cursor},
    ),
}


def span(service, trace, time, text="Who?", name="root", parent=None):
    own = f"{trace}-{name}"
    if service == "langfuse":
        ids = {"id": own, "traceId": trace, "parentObservationId": parent}
        return ids | {"type": "SPAN", "startTime": time, "input": text, "output": "Lima"}
    times = {"start_time": time, "end_time": time}
    if service == "langsmith":
        ids = {"id": own, "trace_id": trace, "parent_run_ids": [parent] if parent else []}
        return ids | times | {"run_type": "CHAIN", "inputs": {"question": text}}
    ids = {"context": {"trace_id": trace, "span_id": own}, "parent_id": parent}
    return ids | times | {"span_kind": "CHAIN", "attributes": {"input.value": text}}


class Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *arguments):
        pass

    def do_GET(self):
        service, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        asked = json.loads(body) if body else dict(parse_qsl(url.query))
        if url.path == "/api/v1/sessions":
            return self.reply([{"id": "p1"}] * (asked["name"] == "assistant"))
        if url.path not in _ROUTES:
            return self.reply({}, 404)
        (header, key), edges, page = _ROUTES[url.path]
        if self.headers.get(header) != key:
            return self.reply({"message": f"bad key {self.headers.get(header)}"}, 401)
        start, end = (datetime.fromisoformat(asked[edge]) for edge in edges)
        cursor = asked.get("cursor")
        service.asked.append((start, end, cursor))
        first = int((cursor or "0").rstrip("'"))
        rows = service.rows_between(start, end)
        last = first + service.page_size
        whole = page(rows[first:last], str(last) if last < len(rows) else None)
        match service.faults.pop(0) if service.faults else None:
            case None:
                return self.reply(whole)
            case "empty":
                return self.reply(page([], f"{cursor or 0}'"))
            case "repeated":
                return self.reply(page(rows[first:last], f"{cursor or 0}'"))
            case "circle":
                return self.reply(page(rows[first:last], cursor))
            case "cut" | "short" as how:
                return self.reply(whole, cut=how)
            case (status, retry_after):
                return self.reply({}, status, {"Retry-After": retry_after})
            case status:
                return self.reply({}, status)

    do_POST = do_GET

    def reply(self, value, status=200, headers=None, cut=None):
        whole = json.dumps(value).encode()
        sent = whole[:-20] if cut else whole
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(whole if cut == "cut" else sent)))
        for name, text in (headers or {}).items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(sent)
        self.close_connection = cut == "cut"


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.spans, self.faults, self.asked, self.page_size = [], [], [], 2

    def rows_between(self, start, end):
        times = (row.get("startTime") or row["start_time"] for row in self.spans)
        pairs = zip(self.spans, map(datetime.fromisoformat, times), strict=True)
        return [row for row, time in pairs if start <= time < end]


@contextmanager
def serving(kind=StandIn):
    with kind() as service:
        threading.Thread(target=service.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield service
        finally:
            service.shutdown()


def pull_table(service, url, name="prod"):
    project = "" if service == "langfuse" else ', project = "assistant"'
    return (
        f'[sources.{name}]\nkind = "export"\npull = '
        f'{{ from = "{service}", url = "{url}"{project} }}\n'
    )
