"""diff, tags and retention."""

import os
import subprocess

import pytest
from markdown_it import MarkdownIt

from goldcase import BuildError, ConfigError
from tests.support import INSIDE, candidate, gold_case, rows


def build(bench, note, settings=""):
    return bench.catalog([gold_case(note=note)], settings).compile().build_id


def test_each_kind_of_change(bench):
    bench.catalog(list(map(gold_case, "abcdef")), "[split]\nholdout = 0").compile()
    cases = [
        gold_case("b", candidate_snapshot=[candidate("a")]),
        gold_case("c", gold_target="b"),
        gold_case("d", lanes=["ranking"], without=["source_tier"]),
        gold_case("e", rolling=True),
        gold_case("f", note="no change to the gold"),
        gold_case("<b>|g"),
    ]
    workspace = bench.catalog(cases)
    workspace.compile()
    both = "retrieval: gate, ranking: gate"
    keys = ("change", "case_id", "field", "before", "after")
    assert [tuple(row[key] for key in keys) for row in workspace.diff().changes] == [
        ("added", "<b>|g", None, None, both),
        ("removed", "a", None, both, None),
        ("input_changed", "b", "candidate_snapshot", "[a, b]", "[a]"),
        ("gold_changed", "c", "gold_target", "a", "b"),
        ("status_changed", "d", "retrieval", "gate", None),
        ("status_changed", "d", "ranking", "gate", "shadow"),
        ("split_moved", "e", None, "dev", "rolling"),
    ]
    assert set(workspace.diff().counts.values()) == {1}
    page = MarkdownIt().enable("table").render(bench.run("diff", "--format", "md").stdout)
    assert (page.count("<table>"), "<td>&lt;b&gt;|g</td>" in page) == (7, True)


def test_the_holdouts_gold_is_not_shown(bench):
    for target in "ab":
        workspace = bench.catalog([gold_case(gold_target=target)], "[split]\nholdout = 1")
        workspace.compile()
    assert [(at["before"], at["after"]) for at in workspace.diff().changes] == [("(held out)",) * 2]


def test_the_change_that_forbids_a_key_does_not_print_its_value(bench):
    for settings in ("", '[privacy]\nredact_keys = "wx"'):
        workspace = bench.catalog([gold_case(input_clues={"name": "Li", "wx": "zyx"})], settings)
        workspace.compile()
    assert workspace.diff().changes[0]["before"] == '{"name":"Li","wx":"[forbidden_key]"}'


def test_a_git_revision_is_compiled_without_its_uncommitted_exports(tmp_path, bench):
    def git(*words):
        who = ("-c", "user.name=t", "-c", "user.email=t@gullwing-maps.com")
        return subprocess.run(["git", *who, *words], cwd=tmp_path, check=True, capture_output=True)

    bench.root = tmp_path / "evals"
    logs = '[sources.logs]\nkind = "export"\npath = "raw/a.csv"'
    bench.catalog([gold_case()], logs)
    for words in (
        ["init"],
        ["commit", "--allow-empty", "-m", "none"],
        ["add", "."],
        ["commit", "-m", "gold"],
        ["tag", "v1"],
    ):
        git(*words)
    bench.write("raw/a.csv", f"task_id,created_at\nt,{INSIDE}\n")
    workspace = bench.catalog([gold_case(gold_target="b")], logs)
    workspace.compile()
    workspace.tag("v1")
    state = git("status", "--porcelain").stdout
    result = workspace.diff("git:v1")
    assert [at["change"] for at in result.changes] == ["gold_changed"]
    assert result.warnings == []
    assert workspace.diff("v1").changes == []
    assert (git("status", "--porcelain").stdout, len(workspace.sql("FROM builds"))) == (state, 1)
    with pytest.raises(BuildError, match="not a build or a tag"):
        workspace.diff("--output=x")
    with pytest.raises(BuildError, match=r"it has no goldcase\.toml"):
        workspace.diff("HEAD~")


def test_a_named_build_is_read_and_scored(bench):
    first = build(bench, "first")
    assert bench.run("tag", "v1", "--format", "csv").stdout == f"tag,build_id\nv1,{first}\n"
    second, workspace = build(bench, "second"), bench.catalog([gold_case(note="second")])
    for name in ("v1", "previous", first[:6]):
        assert workspace.sql("SELECT note FROM cases", build=name).item() == "first"
    for command in (["status"], ["next"], ["explain", "c"], ["verify"], ["score", "snapshot"]):
        assert (
            f'"build_id": "{first}"'
            in bench.run(*command, "--build", "v1", "--format", "json").stdout
        )
    assert workspace.sql("SELECT is_current, tags FROM builds", build="v1").rows() == [
        (False, ["v1"]),
        (True, []),
    ]
    with pytest.raises(ConfigError, match="--force"):
        workspace.tag("v1")
    assert workspace.tag("v1", force=True) == second
    with pytest.raises(ConfigError, match="cannot be a tag"):
        workspace.tag("current")
    workspace.untag("v1")
    with pytest.raises(BuildError, match="no build or tag"):
        workspace.status(build="v1")


def test_retention_spares_tagged_and_scored_builds(bench):
    workspace = bench.catalog([])
    tagged = build(bench, "tagged")
    workspace.tag("v1")
    scored = build(bench, "scored")
    workspace.score("snapshot")
    *_, last, current = (build(bench, str(n), "[history]\nkeep_builds = 2") for n in range(4))
    assert rows(workspace, "SELECT list(build_id) FROM builds") == [
        ([tagged, scored, last, current],)
    ]
    assert len(list(bench.root.glob("compiled/builds/*"))) == 4

    bench.catalog([gold_case(gold_target="b")], "[history]\nkeep_builds = 1")
    assert '1 case changed: "c"' in workspace.nightly().changes
    assert len(workspace.sql("FROM builds")) == 3
    bench.write("compiled/tags.json", "{")
    assert "old builds were not removed" in workspace.compile().warnings[0]


def test_a_copy_with_other_file_times_has_the_same_order(bench):
    ids = [bench.catalog([gold_case(name)]).compile().build_id for name in "abc"]
    for age, build_id in enumerate(ids):
        os.utime(bench.root / f"compiled/builds/{build_id}/manifest.json", (1e9 - age,) * 2)
    workspace = bench.catalog([gold_case("c")], "[history]\nkeep_builds = 2")
    assert workspace.diff().before["build_id"] == ids[1]
    workspace.compile()
    assert [
        at for (at,) in rows(workspace, "SELECT build_id FROM builds ORDER BY built_at")
    ] == ids[1:]
