"""Published eval sets go from their own files to the figures that others computed for them."""

import csv
import json
import re
import shutil

import pytest

from goldcase.workspace import Workspace
from tests.scoring.support import by_metric, fractions
from tests.support import SHARED, Bench, jsonl, needs_shared, rows

pytestmark = needs_shared
REAL = SHARED / "real"


def answers(name):
    return json.loads((REAL / name / "answers.json").read_text())


def per_item(name):
    with (REAL / name / "expected_per_item.csv").open() as stream:
        return list(csv.DictReader(stream))


def started(tmp_path, *files, config="", **options):
    workspace = Workspace.init(tmp_path)
    workspace.add(*files, holdout=False, **options)
    with (tmp_path / "goldcase.toml").open("a") as stream:
        stream.write("\n" + config)
    return workspace


def values(workspace, run_id, *metrics):
    listed = ", ".join(f"(metrics ->> '{name}')::DOUBLE" for name in metrics)
    query = (
        f"SELECT case_id, {listed} FROM scores JOIN cases USING (case_id) WHERE "
        f"run_id = '{run_id}' ORDER BY row"
    )
    return rows(workspace, query)


def test_gsm8k(tmp_path):
    file, known = REAL / "qa-gsm8k/example_model_solutions.jsonl", answers("qa-gsm8k")
    workspace = started(tmp_path, file)
    for name in known["correct"]:
        workspace.add(
            file,
            kind="predictions",
            name=name,
            settings={"columns": {"answer": f"{name}.solution"}},
        )
    runs = {run.run["scorer"]: run for run in workspace.score_many(*known["correct"]).runs}
    lines = list(map(json.loads, file.read_text().splitlines()))
    for name, run in runs.items():
        assert fractions(run)["exact_match"] == (known["correct"][name], 660)
        assert [right for _, right in values(workspace, run.run_id, "exact_match")] == [
            line[name]["is_correct"] for line in lines
        ]
    row = by_metric(
        workspace.compare(runs["175b_finetuning"].run_id, runs["6b_verification"].run_id)
    )["exact_match"]
    assert (row["better"], row["worse"], row["p_value"]) == pytest.approx(
        tuple(known["175b_finetuning->6b_verification"].values())
    )


@pytest.mark.parametrize(
    "pair",
    [
        ("NQ_FiD", "NQ_FiD-KD"),
        ("NQ301_text-davinci-003_zeroshot", "NQ301_text-davinci-003_fewshot-n64"),
    ],
)
def test_nq_open(tmp_path, pair):
    files, known = [REAL / f"qa-nq-open/{name}.jsonl" for name in pair], answers("qa-nq-open")
    workspace = started(tmp_path, files[0])
    result = workspace.compare(
        *(row["source"] for row in workspace.add(*files, kind="predictions").sources)
    )
    row, change = by_metric(result)["squad_match"], known["EM {}->{}".format(*pair)]
    for name, run in zip(pair, (result.before, result.after), strict=True):
        expected = [
            (float(item["em"]), pytest.approx(float(item["f1"]), abs=1e-5))
            for item in per_item("qa-nq-open")
            if item["file"] == name
        ]
        assert [
            found[1:] for found in values(workspace, run.run_id, "squad_match", "token_f1")
        ] == expected
        assert run.passed
    assert (row["better"], row["worse"]) == (change["better"], change["worse"])


def test_acordar(tmp_path):
    folder, known = REAL / "retrieval-acordar", answers("retrieval-acordar")
    workspace = started(tmp_path, folder / "all_queries.txt", folder / "qrels.txt")
    for name in ("BM25F", "FSDM", "LMD", "TF-IDF"):
        run = workspace.score(workspace.add(folder / f"{name}.txt").sources[0]["source"])
        theirs = [known[name][key] for key in ("nDCG@10", "AP", "RR", "P@10", "R@10")]
        assert [row["value"] for row in run.metrics] == pytest.approx(theirs, abs=1e-6)
        expected = {
            item["query_id"]: pytest.approx((float(item["ndcg10"]), float(item["ap"])), abs=1e-5)
            for item in per_item("retrieval-acordar")
            if item["run"] == name
        }
        assert {
            case_id: tuple(found)
            for case_id, *found in values(workspace, run.run_id, "ndcg_at_k", "map")
        } == expected


def first_choice(value):
    """Return the first of BFCL's allowed values for each argument, without optional ones."""
    if isinstance(value, dict):
        return {
            key: first_choice(options[0]) for key, options in value.items() if "" not in options
        }
    return list(map(first_choice, value)) if isinstance(value, list) else value


def test_bfcl(tmp_path):
    folder = REAL / "tools-bfcl/data"
    config = '[scorers.s]\npredictions = "s.jsonl"\n'
    for field in ("input", "expected"):  # one question has an invented e-mail address
        config += (
            f'[[privacy.allow]]\ncase_id = "simple_94"\nfield = "{field}"\nreason = "Made up"\n'
        )
    workspace = started(tmp_path, *sorted(folder.glob("*.json")), config=config)
    truths = [
        json.loads(line)
        for file in folder.glob("*/*.json")
        for line in file.read_text().splitlines()
    ]
    said = [
        {
            "case_id": truth["id"],
            "calls": [
                {"name": re.sub(r"_\d+$", "", name), "arguments": first_choice(arguments)}
                for name, arguments in reversed(truth["ground_truth"].items())
                if name != "deck"
            ],
        }
        for truth in truths
    ]
    Bench(tmp_path).write(
        "s.jsonl",
        jsonl(*said, *({"case_id": f"relevance_{number}", "calls": []} for number in range(240))),
    )
    run = workspace.score("s")
    assert run.wrong == []
    assert [
        fractions(run)[name] for name in ("calls_match", "call_recall", "no_call_accuracy")
    ] == [(640, 640), (400, 400), (240, 240)]


def test_tau_bench(tmp_path):
    file = REAL / "tools-tau-airline/gpt-4o-airline.json"
    writes = ["book_reservation", "cancel_reservation", "send_certificate"]
    writes += [f"update_reservation_{part}" for part in ("flights", "passengers", "baggages")]
    workspace = started(tmp_path, file, config=f"[lanes.tool_calls]\nonly = {json.dumps(writes)}\n")
    workspace.add(file, kind="predictions", name="gpt")
    run = workspace.score("gpt")
    assert (run.failures, run.run["repeats"], fractions(run)["calls_match"]) == (
        [],
        4,
        (31 / 4, 20),
    )


def outcomes(tmp_path, file, id_column, outcome, ignored, **scorers):
    """Return a workspace in which the answer 1 is right, with a scorer for each `where`."""
    shutil.copyfile(file, tmp_path / "outcomes.csv")
    columns = f'columns = {{ case_id = "{id_column}", answer = "{outcome}" }}'
    tables = "".join(
        f'[scorers.{name}]\npredictions = "outcomes.csv"\ndeterministic = '
        f"false\n{columns}\n{where}\n"
        for name, where in scorers.items()
    )
    catalog = f'columns = {{ case_id = "{id_column}", input = "{id_column}" }}\n'
    catalog += f"ignore_columns = {[outcome, *ignored]}\n"
    catalog += 'defaults = { lanes = ["answer"], "expected.answer" = "1.0" }\n'
    return Bench(tmp_path).catalog(file.read_bytes(), catalog + tables, name="cases.csv")


def test_tau_benchs_published_pass_hat_k(tmp_path):
    workspace = outcomes(
        tmp_path,
        REAL / "tools-tau-airline/rewards_all_200.csv",
        "task_id",
        "reward",
        ["trial"],
        s="",
    )
    found = by_metric(workspace.score("s"))
    assert [found[f"pass^{k}"]["value"] for k in range(1, 5)] == pytest.approx(
        answers("tools-tau-airline")["all_200_pass_hat"], abs=1e-6
    )


def test_gpqa_epochs(tmp_path):
    known = answers("stats-gpqa-epochs")
    after, before = (f'where = {{ model_id = "{model}" }}' for model in known["means"])
    workspace = outcomes(
        tmp_path,
        REAL / "stats-gpqa-epochs/gpqa_diamond_scores.csv",
        "item_id",
        "score",
        ["model_id", "epoch"],
        before=before,
        after=after,
    )
    row = by_metric(workspace.compare("before", "after"))["exact_match"]
    assert [row["after"], row["before"]] == pytest.approx(list(known["means"].values()), abs=1e-6)
    assert [row["p_value"], row["ci_low"], row["ci_high"]] == pytest.approx(
        [known["p"], *known["ci"]], abs=0.008
    )
    assert row["verdict"] == "better"


@pytest.mark.parametrize(
    ("name", "gold"),
    [
        ("langsmith-examples", ["Lima", "100 C", "Ganymede"]),
        ("promptfoo-yaml", ["ask", "no_search"] * 2),
    ],
)
def test_other_tools_datasets(tmp_path, name, gold):
    workspace = started(tmp_path, *sorted((SHARED / "faults/files" / name).iterdir()))
    assert workspace.compile().warnings == []
    assert [
        json.loads(text)["answer"] for text in workspace.cases("answer", "shadow")["expected"]
    ] == gold
