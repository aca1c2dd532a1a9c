"""Gold goes to a tool that runs it, and the results come back for a paired test."""

import json
import os
import subprocess
from pathlib import Path

import ir_measures
import pytest
from inspect_ai import eval as run_inspect
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from tests.scoring.support import by_metric, errors
from tests.support import Bench, gold_case

UNUSED = ["input_clues", "candidate_snapshot"]
WEATHER = {"name": "weather", "arguments": {"city": "Lima"}}


def top1(workspace, *scorers):
    row = by_metric(workspace.compare(*scorers))["top1"]
    return row["before"], row["after"], row["better"], row["p_value"]


@pytest.mark.parametrize("log_format", ["eval", "json"])
def test_inspect(scored_by, texts, tmp_path, monkeypatch, log_format):
    scored_by().export("inspect", tmp_path / "out")
    monkeypatch.chdir(tmp_path / "out")
    reply = ModelOutput.from_content("mock", '```json\n{"ranking": ["b", "a"]}\n```')
    reply.usage = ModelUsage()  # or the mock downloads a tokenizer
    model = get_model("mockllm/model", custom_outputs=[reply] * len(texts), memoize=False)
    (log,) = run_inspect("task.py", model, log_dir="logs", log_format=log_format, display="none")
    assert [at.value for at in log.results.scores[0].metrics.values()] == [1]
    asked = {at.id: json.loads(at.input.split("\n\n", 1)[1])["input_text"] for at in log.samples}
    assert asked == texts
    workspace = scored_by(f'[scorers.mock]\npredictions = "out/logs/{Path(log.location).name}"')
    assert top1(workspace, "snapshot", "mock") == (0, 1, 5, 2 / 32)


def promptfoo(folder, *arguments):
    settings = {
        "PROMPTFOO_DISABLE_TELEMETRY": "1",
        "PROMPTFOO_DISABLE_UPDATE": "1",
        "PROMPTFOO_FAILED_TEST_EXIT_CODE": "0",
        "PROMPTFOO_CONFIG_DIR": str(folder / "home"),
        "NODE_OPTIONS": f'--require "{Path(__file__).with_name("offline.cjs")}"',
    }
    command = ["promptfoo", "eval", "--no-cache", "--no-table", *arguments]
    subprocess.run(command, cwd=folder, env=os.environ | settings, check=True, timeout=200)


def test_promptfoo_is_given_each_text_as_it_is(scored_by, texts, tmp_path):
    scored_by().export("promptfoo", tmp_path / "out")
    promptfoo(tmp_path / "out", "--output", "results.json")
    results = json.loads((tmp_path / "out/results.json").read_text())["results"]["results"]
    echoed = [json.loads(at["response"]["output"].split("\n\n", 1)[1]) for at in results]
    assert sorted(case["input_text"] for case in echoed) == sorted(texts.values())
    assert not any(at["success"] for at in results)
    workspace = scored_by('[scorers.echo]\npredictions = "out/results.json"')
    assert not workspace.score("echo").passed
    assert errors(workspace) == dict.fromkeys(texts, "invalid")


def test_promptfoo_results_come_back(scored_by, tmp_path):
    scored_by().export("promptfoo", out := tmp_path / "out")
    prompts = [{"label": ref, "raw": ref} for ref in "ab"]
    config = {"prompts": prompts, "providers": ["echo"], "tests": "file://tests.json"}
    (out / "promptfooconfig.yaml").write_text(json.dumps(config))
    promptfoo(out, "--output", "results.json", "results.jsonl")
    results = json.loads((out / "results.json").read_text())["results"]["results"]
    assert {(at["prompt"]["label"], at["success"]) for at in results} == {("a", False), ("b", True)}
    workspace = scored_by(
        '[scorers.a]\npredictions = "out/results.json"\npick = ["a"]\n'
        '[scorers.b]\npredictions = "out/results.jsonl"\npick = ["b"]\n'
    )
    assert top1(workspace, "a", "b") == (0, 1, 5, 2 / 32)
    catalog = tmp_path / "raw/cases.jsonl"
    catalog.write_text(catalog.read_text().replace("Who is Shen?", "Who was Shen?"))
    workspace.compile()
    workspace.score_many("a", "b")
    assert (
        workspace.sql("SELECT case_id FROM scores WHERE error = 'stale'").rows() == [("plain",)] * 2
    )


def test_ir_measures(scored_by, tmp_path):
    workspace = scored_by('[scorers.run]\npredictions = "out/ranking.snapshot.run"')
    workspace.export("trec", out := tmp_path / "out")
    theirs = ir_measures.calc_aggregate(
        [ir_measures.RR],
        ir_measures.read_trec_qrels(str(out / "ranking.qrels")),
        ir_measures.read_trec_run(str(out / "ranking.snapshot.run")),
    )
    assert theirs[ir_measures.RR] == by_metric(workspace.score("run"))["mrr"]["value"] == 0.5


def with_questions(tmp_path, scorers=""):
    asked = {"messages": [{"role": "user", "content": "Weather in Lima?"}]}
    schema = {"type": "dict", "properties": {"city": {"type": "string", "description": "A city"}}}
    tools = [{"name": "weather", "description": "Look it up", "parameters": schema}]
    cases = [
        gold_case(
            "q",
            lanes=["answer"],
            input="Capital of Peru?",
            expected={"answer": ["Lima"]},
            without=UNUSED,
        ),
        gold_case(
            "t",
            lanes=["tool_calls"],
            input=asked | {"tools": tools},
            expected={"calls": [WEATHER]},
            without=UNUSED,
        ),
    ]
    return Bench(tmp_path).catalog(cases, scorers)


def test_inspect_asks_questions_as_text_and_offers_tools(tmp_path, monkeypatch):
    with_questions(tmp_path).export("inspect", tmp_path / "out")
    monkeypatch.chdir(tmp_path / "out")

    def reply(messages, tools, *_):
        said = (
            ModelOutput.for_tool_call("mock", tools[0].name, WEATHER["arguments"])
            if tools
            else ModelOutput.from_content("mock", "Lima.")
        )
        said.usage = ModelUsage()
        return said

    model = get_model("mockllm/model", custom_outputs=reply, memoize=False)
    (log,) = run_inspect("task.py", model, log_dir="logs", display="none")
    assert (log.samples[0].input, log.samples[0].target) == ("Capital of Peru?", ["Lima"])
    assert [metric.value for metric in log.results.scores[0].metrics.values()] == [1, 1]
    result = with_questions(
        tmp_path, f'[scorers.s]\npredictions = "out/logs/{Path(log.location).name}"'
    ).score("s")
    assert [by_metric(result)[name]["value"] for name in ("exact_match", "calls_match")] == [1, 1]


def test_promptfoo_answers_and_calls_come_back(tmp_path):
    with_questions(tmp_path).export("promptfoo", out := tmp_path / "out")
    calls = json.dumps(
        [{"function": {"name": "weather", "arguments": json.dumps(WEATHER["arguments"])}}], indent=1
    )
    prompt = "{% if 'tools' in case %}" + calls + "{% else %}lima{% endif %}"
    (out / "promptfooconfig.yaml").write_text(
        json.dumps({"prompts": [prompt], "providers": ["echo"], "tests": "file://tests.json"})
    )
    promptfoo(out, "--output", "results.json")
    assert [
        result["success"]
        for result in json.loads((out / "results.json").read_text())["results"]["results"]
    ] == [True, True]
    result = with_questions(tmp_path, '[scorers.s]\npredictions = "out/results.json"').score("s")
    assert [by_metric(result)[name]["value"] for name in ("exact_match", "calls_match")] == [1, 1]


def test_datasets_reads_questions_and_answers(tmp_path):
    import datasets

    with_questions(tmp_path).export("hf", tmp_path / "out")
    (row,) = datasets.load_dataset(str(tmp_path / "out"), "answer")["dev"]
    assert (row["question"], row["answers"]) == ("Capital of Peru?", ["Lima"])


def test_ir_measures_reads_graded_qrels(tmp_path):
    case = gold_case(
        "q", lanes=["relevance"], input_text="maps", expected={"grades": {"a": 0, "b": 2, "c": 1}}
    )
    workspace = Bench(tmp_path).catalog(
        [case], '[scorers.run]\npredictions = "out/relevance.snapshot.run"'
    )
    workspace.export("trec", out := tmp_path / "out")
    qrels, run = (
        ir_measures.read_trec_qrels(str(out / "relevance.qrels")),
        ir_measures.read_trec_run(str(out / "relevance.snapshot.run")),
    )
    (theirs,) = ir_measures.calc_aggregate([ir_measures.nDCG @ 10], qrels, run).values()
    assert by_metric(workspace.score("run"))["ndcg_at_k"]["value"] == pytest.approx(theirs)
