"""Mining an archive of spec changes."""

import hashlib
import json

import pytest

from goldcase import ConfigError, InputError
from tests.compile.sources.archives import PROPOSAL, SOURCE, archive
from tests.support import rows

ONE = {"2026-03-01-add-x": (PROPOSAL, ["cli"])}
BLOCKED = "SELECT case_id, reason FROM case_reasons WHERE severity = 'blocked' ORDER BY ALL"


def gold(workspace):
    return {name: json.loads(at) for name, at in workspace.cases()["case_id", "expected"].rows()}


def test_a_change_becomes_a_case(bench):
    proposal = PROPOSAL + "\n## Impact\n\n涉及cli-init和`db`, not cli_x or old-cli.\n"
    workspace = archive(bench, {"2026-03-01-add-x": (proposal, ["db", "gone"])})
    (summary,) = workspace.compile().archives
    (case,) = workspace.cases(lane="sets", status="shadow").to_dicts()
    assert (case["input_text"], case["provenance"]) == ("Title\n\nBecause.", "mined")
    assert str(case["observed_at"]) == "2026-03-01 00:00:00+00:00"
    assert json.loads(case["expected"]) == {"direct": ["db", "gone"], "related": ["cli-init"]}
    assert rows(workspace, "SELECT spec_id FROM absent_specs") == [("gone",)]
    assert "gold_not_in_corpus" in rows(workspace, "SELECT reasons FROM readiness")[0][0]
    assert (summary["gold_ids"], summary["absent_ids"], summary["specs"]) == (2, 1, 3)


@pytest.mark.parametrize(
    ("proposal", "task"),
    [
        ("---\nid: 1\n---\n# Change: T\n## Why\nA\n### More\nB\n## What\nC", "T\n\nA\n### More\nB"),
        (
            "## 1. **Why?**\nA\n```\n## not a heading\n```\n## What\nC",
            "add-x\n\nA\n```\n## not a heading\n```",
        ),
        ("#\xa0T\n##\u3000Why\nA", "T\n\nA"),
        ("# Why\nA\n# What\nC", "add-x\n\nA"),
        ("T\n=\n\nSummary\n-\nS\n\nProblem Statement\n-\nP", "T\n\nP"),
        ("# T\n## Why\n<!-- say why -->\n## 背景\n原因", "T\n\n原因"),
        ("# T\n## Whyte's plan\nC", "T"),
        ("\ufeff# T\r\n\r\n## Why\r\nA\r\nB\r\n", "T\n\nA\nB"),
        ("# 标题\r\n## Why\r\nA".encode("utf-16"), "标题\n\nA"),
    ],
)
def test_the_task_is_the_title_and_the_why(bench, proposal, task):
    workspace = archive(bench, {"2026-03-01-add-x": (proposal, ["cli"])})
    warnings = workspace.compile().warnings
    assert workspace.cases()["input_text"].to_list() == [task]
    assert any("no Why" in warning for warning in warnings) == (task == "T")


def test_no_change_is_lost(bench):
    changes = {"no-delta": (PROPOSAL, []), "no-proposal": (None, ["db"]), "empty": ("", ["db"])}
    workspace = archive(bench, changes | {"nested": (PROPOSAL, ["api/v2"])})
    for litter in ("README.md", "no-delta/specs/none.md", "no-delta/specs/db/.DS_Store"):
        bench.write(f"raw/p/changes/archive/{litter}", "x")
    assert [entry["accepted"] for entry in workspace.compile().ledger] == [1] * 4
    assert rows(workspace, BLOCKED) == [
        ("empty", "missing:input"),
        ("no-delta", "missing:expected.direct"),
        ("no-proposal", "missing:input"),
    ]
    assert gold(workspace)["nested"]["direct"] == ["api/v2"]


def test_edits_and_exclusions_survive_mining_again(bench):
    bench.write("raw/edits.csv", "case_id,exclude,expected.direct\na,yes,\nb,,cli;db\nc,maybe,\n")
    overlay = '[sources.edits]\nkind = "overlay"\npath = "raw/edits.csv"'
    changes = {"a": (PROPOSAL, ["cli"]), "b": (PROPOSAL, ["gone"]), "c": (PROPOSAL, ["db"])}
    assert archive(bench, changes, settings=overlay).compile().warnings == []
    workspace = archive(bench, ONE, settings=overlay)
    assert workspace.compile().archives[0]["absent_ids"] == 0
    assert rows(workspace, BLOCKED) == [("a", "excluded"), ("c", "invalid:exclude")]
    assert (len(gold(workspace)), gold(workspace)["b"]["direct"]) == (4, ["cli", "db"])
    stub = bench.root / workspace.edit("b", fields="exclude").file
    stub.write_text(stub.read_text().replace("  exclude:", "  exclude: true"))
    workspace.compile()
    assert ("b", "excluded") in rows(workspace, BLOCKED)


def test_drift_shows(bench):
    workspace = archive(bench, ONE, specs=["cli", "db"])
    first = workspace.compile()
    listing = "".join(
        f"{hashlib.sha256(f'About {at}.{chr(10)}'.encode()).hexdigest()}  {at}/spec.md\n"
        for at in ("cli", "db")
    )
    pin = hashlib.sha256(listing.encode()).hexdigest()
    assert first.archives[0]["corpus_sha256"] == pin
    bench.write("raw/p/specs/db/spec.md", "About db.\r\n")
    assert bench.configure(f'{SOURCE}sha256 = "{pin}"').compile().archives == first.archives

    bench.write("raw/p/specs/db/spec.md", "Other.")
    (bench.root / "raw/p/specs/cli/spec.md").unlink()
    assert len(workspace.verify().differences) == 2
    assert '"raw/p/specs/cli/spec.md"' in workspace.next().warnings[0]
    with pytest.raises(InputError, match="sha256 pins"):
        workspace.compile()
    bench.configure(SOURCE).compile()
    assert [(at["spec_id"], at["change"]) for at in workspace.diff().specs] == [
        ("cli", "removed"),
        ("db", "changed"),
    ]


def test_a_new_delta_makes_a_new_build(bench):
    before = archive(bench, ONE).compile().build_id
    assert archive(bench, {"2026-03-01-add-x": (PROPOSAL, ["db"])}).compile().build_id != before


def test_personal_data_in_a_spec_is_masked(bench):
    workspace = archive(bench, ONE)
    bench.write("raw/p/specs/db/spec.md", "Ask lin.qiu@corp-mail.cn.")
    assert "masked in 1 spec" in workspace.compile().warnings[0]
    assert rows(workspace, "SELECT text FROM corpus WHERE spec_id = 'db'") == [("Ask [email].",)]


def test_mistakes_are_named(bench):
    archive(bench, ONE)
    for path in ("raw", "raw/p/changes/archive"):
        with pytest.raises(InputError, match='Did you mean "raw/p"'):
            bench.configure(SOURCE.replace("raw/p", path)).compile()
    with pytest.raises(ConfigError, match="no effect on an archive"):
        bench.configure(SOURCE + 'sheet = "x"').compile()
    absent = SOURCE.replace("raw/p", "raw/q") + "optional = true"
    assert bench.configure(absent).compile().archives == []


def test_files_outside_the_layout_are_named(bench):
    workspace = archive(bench, ONE)
    for name in ("changes/archive/lone.md", "specs/flat.md", "specs/README.md", "specs/db/a.png"):
        bench.write(f"raw/p/{name}", "x")
    (warning,) = workspace.compile().warnings
    assert warning.endswith('"raw/p/changes/archive/lone.md", "raw/p/specs/flat.md"')
    assert workspace.verify().passed


def test_a_misspelt_folder_is_not_called_incomplete(bench):
    archive(bench, ONE)
    with pytest.raises(InputError, match=r'(?s)no folder "raw/pp".*Did you mean "raw/p"'):
        bench.configure(SOURCE.replace("raw/p", "raw/pp")).compile()


def test_answers_that_are_never_a_spec_are_doubted(bench):
    settings = '[scorers.s]\npredictions = "s.jsonl"\n[[gates]]\nlane = "sets"\n'
    workspace = archive(bench, ONE, settings=settings)
    workspace.compile()
    for answer, is_doubted in (("cli/spec.md", True), ("db", False)):
        bench.write("s.jsonl", json.dumps({"case_id": "2026-03-01-add-x", "direct": [answer]}))
        result = workspace.score("s")
        assert any("never the id of a spec" in at for at in result.warnings) == is_doubted
    assert result.gates[0]["detail"].endswith('not that of the cases, "mined"')
