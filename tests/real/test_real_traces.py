"""`draft` on real traces. The tool calls are checked against Langfuse's own reading of them."""

import csv
import json
import shutil

from goldcase import Workspace
from tests.support import SHARED, Bench, needs_shared, rows

pytestmark = needs_shared
TRACES = SHARED / "real/traces-langfuse"
WINDOW = '[window]\ntimezone = "UTC"\nstart = 2024-01-01\nend = 2026-12-01\n'


def drafted(root, files, settings):
    (root / "raw").mkdir()
    for file in files:
        shutil.copyfile(file, root / "raw" / file.name)
    table = f'[sources.t]\nkind = "export"\npath = "raw/*.json*"\n{settings}'
    result = Bench(root).configure(WINDOW + table).draft(where="true")
    cases = map(json.loads, (root / result.file).read_text().splitlines())
    return {case["task_id"]: case for case in cases}


# How each user's message and each final answer begins, read from the files.
SAID = {
    "agno": ("What is currently trending on Twitter?", "To find out what's currently trending"),
    "autogen": ("Say 'Hello World!'", "Hello World!"),
    "beeai": ("I'm planning a trip to Barcelona", "Barcelona is a vibrant city"),
    "claude-agent": ("What's the weather like in Berlin", "Great! Here's the current weather"),
    "crewai": ("\nCurrent Task: Define the HTML", "I now can give a great answer"),
    "csharp-agent-with-gemini": ("What are my month over month", "I couldn't retrieve"),
    "google-adk": ("hi", "Hello Langfuse"),
    "google-gemini": ("What is Langfuse?", "**Langfuse** is an"),
    "koog": ("Greet and say goodbye", "Hello my darling Bob!"),
    "langgraph-js": ("What's the weather in San Francisco?", "It's always sunny"),
    "langgraph-python": ("Search the web for 'example'", 'The search for "example"'),
    "llamaindex": ("What is Langfuse?", "Langfuse is a tool"),
    "microsoft-agent": ("What's the weather in Tokyo?", "Current conditions in Tokyo"),
    "openai-agents": ("What's the weather in Tokyo?", "The weather in Tokyo is currently sunny"),
    "pydantic-ai": ("What is Langfuse?", "Langfuse is a tool"),
    "pydantic-ai-tools": ("programming", "{'joke': 'Why do programmers hate nature?"),
    "pydantic-ai-with-gemini": ("what is 1+1?", '{"answer": "2"'),
    "vercel-aisdk": ("What is the weather like today", "None"),  # it ends with a call
    "vertex-ai": ("What is Langfuse?", "**Langfuse** is an"),
}


def called_by_langfuses_reading(file):
    readings = json.loads(
        (TRACES / "expected_chatml" / file.replace("trace", "chatml")).read_text()
    )
    outputs = (reading.get("output", {}).get("data") or [] for reading in readings.values())
    return {
        call["name"] for said in outputs for one in said for call in one.get("tool_calls") or ()
    }


def test_the_19_langfuse_traces(tmp_path):
    settings = 'preset = "langfuse"\nrecords = "observations[]"'
    cases = drafted(tmp_path, TRACES.glob("*.trace.json"), settings)
    known = list(csv.DictReader((TRACES / "expected_per_item.csv").read_text().splitlines()))
    assert len(cases) == len(known) == 19
    for row in known:
        name, case = row["file"].partition("-202")[0], cases[row["trace_id"]]
        recorded = case["recorded"]
        texts = case["input"], str(recorded.get("answer"))
        assert (
            tuple(text[: len(start)] for text, start in zip(texts, SAID[name], strict=True))
            == SAID[name]
        )
        assert len(recorded["calls"]) >= int(row["TOOL"]), name
        assert {call["name"] for call in recorded["calls"]} >= called_by_langfuses_reading(
            row["file"]
        )
        assert case.keys().isdisjoint(["expected", "gold_target", "expected_action"])


def test_the_three_documents_of_an_otlp_trace(tmp_path):
    (case,) = drafted(
        tmp_path, [SHARED / "real/exports/otlp_rag_agent.json"], 'preset = "otlp"'
    ).values()
    assert case["input"] == "what was meta's revenue in Q4 2023"
    assert (
        case["recorded"]["answer"] == "Meta Platforms Inc.'s revenue in Q4 2023 was $40.1 billion."
    )
    documents = [(one["content"][:27], one["metadata"]) for one in case["candidate_snapshot"]]
    assert documents == [("Meta Platforms Inc. Q4 2023", {"source": "data/meta_q4_2023.txt"})] * 3
    workspace = Workspace(tmp_path)
    workspace.compile()
    assert rows(workspace, "SELECT count(DISTINCT candidate_ref) FROM candidates") == [(3,)]


def test_langsmith_runs_that_come_in_two_halves(tmp_path):
    file = SHARED / "real/exports/langsmith_runs.jsonl"
    (case,) = drafted(tmp_path, [file], 'preset = "langsmith"').values()
    assert case["input"] == "Which 3 genres generated the most revenue?"
    assert case["recorded"]["answer"].startswith("The three genres")
    assert [call["name"] for call in case["recorded"]["calls"]] == [
        "execute_sql_query",
        "get_database_schema",
        "execute_sql_query",
    ]
