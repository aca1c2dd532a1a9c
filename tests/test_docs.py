"""The docs and the generated files describe the product as it is."""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import jsonschema
import pytest
from typer.main import get_command

import goldcase
from goldcase.cli.commands import app
from goldcase.compile.config import load_config
from goldcase.report.comparison import comparison_page
from goldcase.report.files_written import added_page
from goldcase.report.layout import as_text
from goldcase.report.readiness import screen
from tests.generated import case_schema, config_schema, generated_files, prediction_schema
from tests.support import CHECKOUT, gold_case

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
CASES = "id|question|action\n-|-|-\nR1|Who?|ask\nR2|Why?|ask\n"


def read(name):
    return (CHECKOUT / name).read_text(encoding="utf-8")


def blocks(language, pages=PAGES):
    return [
        block
        for page in pages
        for block in re.findall(f"```{language}\n(.*?)```", read(page), re.S)
    ]


def test_generated_files_are_current():
    for name, content in generated_files().items():
        assert read(name) == content, "run `make generate`"


def test_the_readme_shows_the_examples_real_output(example):
    assert as_text(screen(example.status())) in read("README.md")


def test_every_command_api_name_and_config_key_is_documented():
    commands = read("docs/commands.md")
    assert [name for name in get_command(app).commands if f"`{name}" not in commands] == []
    assert [name for name in goldcase.__all__ if name not in commands] == []
    schema = config_schema()
    keys = {key for table in [schema, *schema["$defs"].values()] for key in table["properties"]}
    assert [
        key for key in keys if not re.search(rf"`[\w.\[]*\b{key}\b", read("docs/config.md"))
    ] == []


def test_the_readme_shows_the_examples_real_comparison(example_copy):
    shown = re.search(r"Part of its report:\s+```\n(.*?)```", read("README.md"), re.S)[1]
    assert shown in as_text(comparison_page(example_copy.compare("before", "after")))


def test_the_docs_queries_run(example_copy):
    example_copy.score("before")
    pages = [page for page in PAGES if "goldcase -C examples/" not in read(page)]
    queries = [
        query for block in blocks("sql", pages) for query in block.split(";") if query.strip()
    ]
    assert queries
    assert [query for query in queries if example_copy.sql(query).is_empty()] == []


def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path):
    done = subprocess.run(
        ["bash", "-ec", "".join(blocks("sh", ["docs/tutorial.md"]))],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    assert [at for at in blocks("text", ["docs/tutorial.md"]) if at not in done.stdout] == []


def test_every_command_in_the_docs_parses():
    lines = (
        line
        for block in blocks("sh")
        for line in re.split(r"\n|&&|\|\|", block.replace("\\\n", ""))
    )
    typed = [
        shlex.split(at, comments=True)[1:] for at in lines if at.strip().startswith("goldcase ")
    ]
    assert len(typed) > 30
    for words in typed:
        command, words = get_command(app), words[2:] if words[0] == "-C" else words
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_parser(command.context_class(command)).parse_args(words)


def test_the_docs_configs_load(bench):
    assert blocks("toml")
    for block in blocks("toml"):
        window = "" if "[window]" in block else '[window]\ntimezone = "UTC"\n'
        config = load_config(bench.configure(window + block).path)
        assert config.sources.keys() == tomllib.loads(block).get("sources", {}).keys()


def test_the_readmes_workspace_has_a_case_that_gates_and_a_scorer_that_passes(bench):
    workspace = bench.configure("".join(re.findall("```toml\n(.*?)```", read("README.md"), re.S)))
    bench.write("raw/catalogs/cases.md", CASES)
    bench.write("raw/reviewed.csv", *blocks("csv"))
    assert workspace.compile().warnings == []
    assert workspace.cases(lane="routing", status="gate")["case_id"].to_list() == ["R1"]
    assert workspace.cases(status=["gate", "shadow"])["case_id"].to_list() == ["R1", "R2"]
    bench.write("scorer.py", re.findall("```python\n(.*?)```", read("README.md"), re.S)[0])
    assert [gate["passed"] for gate in workspace.score("mine").gates] == [True, True]


def test_the_readme_shows_what_add_prints_and_writes(bench):
    workspace = goldcase.Workspace.init(bench.root / "evals")
    before = (workspace.path / "goldcase.toml").read_text()
    assert as_text(added_page(workspace.add(bench.write("cases.md", CASES)))) in read("README.md")
    assert (workspace.path / "goldcase.toml").read_text().removeprefix(before) in read("README.md")


def test_the_markdown_pages_cases_are_read(bench):
    content = re.search("````markdown\n(.*?)````", read("docs/markdown.md"), re.S)[1]
    workspace = bench.catalog(content, name="cases.md")
    assert workspace.compile().warnings == []
    assert workspace.cases()["case_id", "expected_action"].rows() == [
        ("R1", "ask"),
        ("R2", "no_search"),
        ("R3", "ask"),
    ]


def test_links_lead_somewhere():
    links = [
        page.parent / link
        for page in PAGES
        for link in re.findall(r"\]\(([^)#:]+)[)#]", read(page))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_the_json_schemas_accept_and_refuse():
    config = json.loads(json.dumps(tomllib.loads(read("goldcase.toml")), default=str))
    jsonschema.validate(config, config_schema())
    config["sources"]["dashboard"]["stratum"] = []
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(config, config_schema())
    ranking = jsonschema.Draft202012Validator(case_schema() | {"$ref": "#/$defs/ranking"})
    assert ranking.is_valid(gold_case())
    assert not ranking.is_valid(gold_case(without=["gold_target"]))
    assert not ranking.is_valid(gold_case(expected_action="wave"))
    answer = jsonschema.Draft202012Validator(prediction_schema() | {"$ref": "#/$defs/ranking"})
    assert answer.is_valid({"ranking": ["a", {"candidate_ref": "b", "score": 1}], "why": ""})
    assert not answer.is_valid({"ranking": [{"ref": "a"}]})
    assert not answer.is_valid({"action": "ask"})
