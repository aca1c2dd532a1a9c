import re

from tests.support import gold_case


def meanings(workspace, word):
    page = (workspace.path / "reports/readiness.md").read_text(encoding="utf-8")
    return set(re.findall(rf"\| {word} +\|.*\| (.*?) *\|$", page, re.M))


def test_an_expired_bundle_and_an_expired_case_each_have_their_own_meaning(example, bench):
    assert meanings(example, "expired") == {"the export says that it expired"}
    case = gold_case(
        claim_scope="current_role", expected={"current_role": "CTO"}, valid_until="2026-01-01"
    )
    workspace = bench.catalog([case])
    workspace.compile()
    assert meanings(workspace, "expired") == {"valid_until is before the window's end"}


def test_a_missing_field_is_described_with_its_choices(example):
    assert meanings(example, "missing:expected_action") == {
        "it needs expected_action (what the agent should do: confirm, ask, gather, no_search)"
    }
