"""next, explain, edit, approve and draft."""

import json
from collections import Counter

import pytest
import yaml

from goldcase import ConfigError, QueryError
from tests.authoring.support import raw_files
from tests.support import INSIDE, gold_case, rows, standing

UNAPPROVED = {"without": ["privacy_check"], "adjudication": {"status": "double_labeled"}}


def test_next_puts_the_cheapest_first(bench):
    bare = ["candidate_snapshot", "gold_target"]
    cases = [gold_case(name, without=bare, lanes=["ranking"]) for name in "ab"]
    workspace = bench.catalog([*cases, gold_case("done"), gold_case("c", **UNAPPROVED)])
    workspace.compile()
    cheap, dear = workspace.next().steps
    assert (
        cheap["summary"]
        == "1 case needs only an owner and a privacy check to gate in retrieval and ranking"
    )
    assert dear["summary"] == "2 cases need only a snapshot and a target to be scored in ranking"
    assert dear["cases"][1] == {"case_id": "b", "file": "raw/cases.jsonl", "row": 2}
    assert [step["lanes"] for step in workspace.next("retrieval").steps] == [["retrieval"]]
    workspace.approve("c", owner="lead")
    assert "raw/approvals/0001-lead-" in workspace.next().warnings[0]


def test_explain_follows_a_task_to_its_case_and_hides_the_holdouts_gold(example, bench):
    story = example.explain("T001")
    assert [(at["row"], at["reason"]) for at in story.records] == [(2, "before_window")]
    assert [case["case_id"] for case in story.cases] == ["REAL-005"]
    assert all(row["fix"] and row["meaning"] for row in story.cases[0]["reasons"])
    with pytest.raises(QueryError, match='Did you mean "REAL-005"'):
        example.explain("real_005")
    workspace = bench.catalog(
        [gold_case(), gold_case("d"), gold_case("d", note="x")], "[split]\nholdout = 1"
    )
    workspace.compile()
    assert workspace.explain("c").cases[0]["gold_target"] == "(held out)"
    assert [at["reason"] for at in workspace.explain("d").records] == ["conflicting_duplicate"] * 2


def test_a_stub_has_what_each_case_lacks_and_changes_nothing_until_it_is_filled(bench):
    odd = 'a: "b"\u2028#'
    cases = [
        gold_case("007", without=["gold_target", "source_tier"], input_text="x\n- case_id: y"),
        gold_case(odd, expected_action="wave"),
        gold_case("whole"),
    ]
    workspace = bench.catalog(cases)
    workspace.compile()
    before, written = workspace.cases(), workspace.edit("007", odd, "whole")
    stub = bench.root / written.file
    assert yaml.safe_load(stub.read_text()) == [
        {"case_id": "007", "gold_target": None, "source_tier": None},
        {"case_id": odd, "expected_action": None},
    ]
    assert '"whole"' in written.warnings[0]
    assert workspace.edit("007", odd).file == written.file
    assert workspace.compile().warnings == []
    assert workspace.cases().equals(before)
    stub.write_text(
        stub.read_text().replace("target:", "target: a").replace("tier:", "tier: provider")
    )
    assert standing(workspace, "007") == ("gate", [])


def test_an_approval_is_of_the_input_as_the_files_have_it(bench):
    bench.catalog([gold_case(**UNAPPROVED)]).compile()
    config = bench.root / "goldcase.toml"

    def with_text(text):
        bench.write("raw/cases.jsonl", json.dumps(gold_case(input_text=text, **UNAPPROVED)))

    workspace = bench.configure(config.read_text())
    with_text("one")
    workspace.approve("c", owner="lead")
    assert standing(workspace) == ("shadow", ["privacy_unchecked"])
    workspace.approve("c", owner="lead", privacy=True)
    assert workspace.approve("c", owner="lead", privacy=True).file is None
    assert standing(workspace) == ("gate", [])
    with_text("two")
    assert standing(workspace)[1] == ["no_independent_owner", "privacy_unchecked", "stale_labels"]
    workspace.approve("c", owner="other", privacy=True)
    assert standing(workspace) == ("gate", [])
    assert workspace.cases()["adjudication"][0]["owner"] == "other"


@pytest.mark.parametrize(
    ("change", "owner", "message"),
    [
        ({}, "DEV", "not_owners"),
        ({}, " ", "cannot be a name"),
        ({"case_id": "d"}, "lead", 'no case "c"'),
        ({"note": "a@gullwing-maps.com"}, "lead", "personal data"),
        ({"privacy_check": {"passed": False}}, "lead", "failed its privacy check"),
        ({"input_clues": 3}, "lead", "no hash"),
    ],
)
def test_what_cannot_be_approved(bench, change, owner, message):
    workspace = bench.catalog([gold_case("ok"), gold_case(**change)], '[gold]\nnot_owners = "dev"')
    with pytest.raises(ConfigError, match=message):
        workspace.approve("ok", "c", owner=owner, privacy=True)
    assert len(raw_files(workspace)) == 1


def traffic(bench, settings=""):
    """60 web, 30 app and 10 mail tasks, of which 60, 9 and none are readable, and some leaks."""
    lines = ["task_id,created_at,channel"]
    for channel, tasks, readable in (
        ("web", 60, 60),
        ("app", 30, 9),
        ("mail", 10, 0),
        ("old", 9, 9),
    ):
        for number in range(tasks):
            task = f"{channel}{number}"
            lines.append(f"{task},{'2020-01-01' if channel == 'old' else INSIDE},{channel}")
            if number < readable:
                messages = [{"role": "system", "content": "x"}, {"role": "user", "content": task}]
                bench.write(
                    f"raw/b/{task}.json", json.dumps({"messages": messages, "q": {"who": "Li"}})
                )
    bundles = 'strata = "channel"\nbundles.path = "raw/b/{task_id}.json"\n'
    workspace = bench.export("\n".join(lines), bundles + settings, columns="")
    workspace.compile()
    return workspace


def test_a_draft_follows_the_whole_population_and_says_what_it_could_not_fill(bench):
    workspace = traffic(bench)
    first = workspace.draft(20)
    assert {at["stratum"]: (at["wanted"], at["drawn"]) for at in first.strata} == {
        "channel=web": (12, 12),
        "channel=app": (6, 6),
        "channel=mail": (2, 0),
    }
    assert "channel=mail (0 of 2)" in first.warnings[0]
    (bench.root / first.file).unlink()
    other = workspace.draft(20, seed=1)
    (bench.root / other.file).unlink()
    assert workspace.draft(20).case_ids == first.case_ids != other.case_ids
    assert "channel=app (3 of 6)" in workspace.draft(20).warnings[-1]
    workspace.compile()
    drafted = rows(
        workspace,
        "SELECT channel FROM cases JOIN population USING (task_id) WHERE input_text = task_id",
    )
    assert Counter(drafted) == {("web",): 24, ("app",): 9}
    assert workspace.cases()["task_id"].is_unique().all()


def test_a_drafts_fields_are_mapped_by_config(bench):
    mapping = (
        'draft.columns.input_clues.name = ["none", "q.who"]\ndraft.defaults.claim_scope = "routing"'
    )
    workspace = traffic(bench, mapping)
    workspace.draft(1)
    workspace.compile()
    assert rows(workspace, "SELECT input_clues, lanes FROM cases") == [
        ('{"name":"Li"}', ["routing"])
    ]
