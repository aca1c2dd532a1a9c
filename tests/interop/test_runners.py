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
