"""The docs and the generated files describe the product as it is."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import duckdb
import jsonschema
import pytest
from typer.main import get_command

import goldcase
from goldcase.cli.commands import app
from goldcase.compile.config import load_config
from goldcase.report.files_written import added_page
from goldcase.report.layout import as_text
from tests.generated import case_schema, config_schema, generated_files, prediction_schema
from tests.support import CHECKOUT, Bench, gold_case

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


def sections():
    """Return the text under each second-level heading of every page."""
    return [section for page in PAGES for section in re.split(r"\n(?=## )", read(page))]


def queries_in(text):
    found = re.findall("```sql\n(.*?)```", text, re.S)
    return [query for block in found for query in block.split(";") if query.strip()]


def anchors(page):
    """Return the anchors that GitHub gives to the headings of `page`."""
    prose = re.sub(r"^(`{3,}).*?^\1$", "", read(page), flags=re.S | re.M)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_generated_files_are_current():
    for name, content in generated_files().items():
        assert read(name) == content, "run `make generate`"


@pytest.mark.parametrize("block", blocks("console"), ids=lambda block: block.split()[2])
def test_output_shown_for_the_example_is_real(block, example_copy, bench):
    """A console block is one command and its output, in which `...` stands for omitted lines."""
    command, shown = block.removeprefix("$ goldcase ").split("\n", 1)
    done = bench.run(*shlex.split(command))
    assert done.returncode == 0, done.stderr
    excerpts = re.split(r"^\.\.\.\n", shown, flags=re.M)
    assert [excerpt for excerpt in excerpts if excerpt not in done.stdout] == []


def test_every_command_api_name_and_config_key_is_documented():
    commands = read("docs/commands.md")
    assert [name for name in get_command(app).commands if f"`{name}" not in commands] == []
    assert [name for name in goldcase.__all__ if name not in commands] == []
    schema = config_schema()
    keys = {key for table in [schema, *schema["$defs"].values()] for key in table["properties"]}
    assert [
        key for key in keys if not re.search(rf"`[\w.\[]*\b{key}\b", read("docs/config.md"))
    ] == []


def test_the_docs_queries_run(example_copy):
    example_copy.score("before")
    queries = queries_in(
        "".join(text for text in sections() if "goldcase -C examples/" not in text)
    )
    assert queries
    assert [query for query in queries if example_copy.sql(query).is_empty()] == []


@pytest.mark.parametrize(
    "name", sorted(path.parent.name for path in CHECKOUT.glob("examples/*/goldcase.toml"))
)
def test_each_example_workspace_has_a_section_whose_commands_and_queries_run(name, tmp_path):
    prefix = f"goldcase -C examples/{name} "
    [section] = [text for text in sections() if prefix in text]
    built = shutil.ignore_patterns("compiled", "reports", "runs", "goldcase.profiles.json")
    copy = shutil.copytree(CHECKOUT / "examples" / name, tmp_path / name, ignore=built)
    for command in re.findall(f"^{prefix}(.*)", section, re.M):
        done = Bench(copy).run(*shlex.split(command, comments=True))
        assert done.returncode == ("exits with 1" in command), done.stderr
    workspace = goldcase.Workspace(copy)
    assert [query for query in queries_in(section) if workspace.sql(query).is_empty()] == []


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_walkthrough_runs_and_prints_what_it_shows(page, tmp_path):
    script = "".join(block for block in blocks("sh", [page]) if "pip install" not in block)
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    shown = blocks("text", [page])
    assert shown
    assert [output for output in shown if output not in done.stdout] == []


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


def test_a_case_declared_as_reviewed_gates_and_the_shown_scorer_passes(bench):
    names = ["[sources.cases]", "[sources.reviewed]", '[[gates]]\nlane = "routing"']
    tables = "".join(block for block in blocks("toml") if block.startswith(tuple(names)))
    scorer = '[scorers.mine]\npython = "scorer.py:route"\n'
    workspace = bench.configure('[window]\ntimezone = "UTC"\n' + tables + scorer)
    bench.write("raw/catalogs/cases.md", CASES)
    bench.write("raw/reviewed.csv", *blocks("csv", ["docs/labelling.md"]))
    assert workspace.compile().warnings == []
    assert workspace.cases(lane="routing", status="gate")["case_id"].to_list() == ["R1"]
    assert workspace.cases(status=["gate", "shadow"])["case_id"].to_list() == ["R1", "R2"]
    bench.write("scorer.py", blocks("python", ["docs/scoring.md"])[0])
    assert [gate["passed"] for gate in workspace.score("mine").gates] == [True, True]


def test_the_files_page_shows_what_add_prints_and_writes(bench):
    workspace, page = goldcase.Workspace.init(bench.root / "evals"), read("docs/files.md")
    before = (workspace.path / "goldcase.toml").read_text()
    assert as_text(added_page(workspace.add(bench.write("cases.md", CASES)))) in page
    assert (workspace.path / "goldcase.toml").read_text().removeprefix(before) in page


def test_the_complete_case_shown_is_a_gate_case(bench):
    workspace = bench.catalog([json.loads(*blocks("json", ["docs/files.md"]))])
    workspace.compile()
    assert workspace.sql("SELECT lane, status FROM readiness ORDER BY lane").rows() == [
        ("ranking", "gate"),
        ("retrieval", "gate"),
    ]


def test_the_markdown_cases_shown_are_read(bench):
    content = re.search("````markdown\n(.*?)````", read("docs/files.md"), re.S)[1]
    workspace = bench.catalog(content, name="cases.md")
    assert workspace.compile().warnings == []
    assert workspace.cases()["case_id", "expected_action"].rows() == [
        ("R1", "ask"),
        ("R2", "no_search"),
        ("R3", "ask"),
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\(([^):]+)\)", read(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_links_to_every_page():
    linked = re.findall(r"\]\(docs/([\w-]+\.md)\)", read("README.md"))
    assert set(linked) == {page.name for page in CHECKOUT.glob("docs/*.md")}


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


def test_one_line_gives_duckdbs_own_client_the_tables_in_parts(example_copy, monkeypatch):
    (line,) = (block for block in blocks("sh", ["docs/builds.md"]) if block.startswith("duckdb"))
    *_, file, _, views = shlex.split(line)
    monkeypatch.chdir(example_copy.path)
    with duckdb.connect(file, read_only=True) as database:
        database.execute(views)
        query = "SELECT (SELECT count(*) FROM population) + count(*), count(*) FROM rejected"
        assert database.sql(query).fetchall() == [(368, 51)]
