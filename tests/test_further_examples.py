"""The workspaces in examples/ do what their pages say. Expected values are worked by hand."""

import shutil

from goldcase import Workspace
from tests.scoring.support import by_metric, fractions
from tests.support import CHECKOUT, rows


def compiled_copy(name, folder):
    built = shutil.ignore_patterns("compiled", "reports", "runs", "goldcase.profiles.json")
    copy = shutil.copytree(CHECKOUT / "examples" / name, folder / "examples" / name, ignore=built)
    workspace = Workspace(copy)
    workspace.compile(locked=True)
    return workspace


def test_the_rules_do_worse_on_news_that_they_were_not_written_for(tmp_path):
    workspace = compiled_copy("regression", tmp_path)
    result = workspace.compare("rules", params={"companies": False})
    assert fractions(result.before, provenance="synthetic")["overall_pass"] == (14, 14)
    assert [row["case_id"] for row in result.before.wrong] == ["u01", "u03", "u04", "u08"]
    naming_only_a_company = {"t01", "t09", "t10", "t13", "u02", "u03", "u07"}
    assert {row["case_id"] for row in result.changed} == naming_only_a_company
    assert not result.passed


def test_the_why_helps_to_find_specs(tmp_path):
    workspace = compiled_copy("archive", tmp_path)
    assert rows(workspace, "SELECT cases, with_gold, absent_ids FROM archives") == [(10, 9, 1)]
    recall = by_metric(workspace.compare("title_only", "whole_task"), provenance="mined")
    # All but the clipper, whose spec is gone.
    assert recall["any_tier_recall"]["before"] < recall["any_tier_recall"]["after"] == 7 / 8


def test_a_small_draft_is_about_the_same_and_a_large_one_is_not(tmp_path):
    workspace = compiled_copy("replay", tmp_path)
    results = [workspace.compare("recall", params={"freshness": at}) for at in (0.21, 1)]
    verdicts = [by_metric(at, provenance="weak")["ndcg_at_k"]["verdict"] for at in results]
    assert (verdicts, results[0].paired) == (["about_the_same", "further"], 24 - 3 - 3)


def test_the_log_has_three_dead_kinds(tmp_path):
    audit = compiled_copy("events", tmp_path).events()
    assert {at["kind"]: at["status"] for at in audit.event_kinds if at["status"] != "active"} == {
        "read": "silent",
        "success": "no_producer",
        "reuse": "no_producer",
    }
    # Corrections come 12, 3, 4, 48, 12 and 3 minutes after a cite, and one after none.
    assert [row["hits"] for row in audit.attribution_hits[:2]] == [3, 5]
