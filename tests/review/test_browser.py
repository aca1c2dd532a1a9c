"""The app in Chromium, by keyboard alone."""

import json
import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.review.support import CASES, HOSTILE, SETTINGS, judged, routing_cases
from tests.support import rows, standing

PHONE, DESK = {"width": 375, "height": 740}, {"width": 1200, "height": 640}
# What to press in each lane, where a word stands for the key of the option that has it.
KEYS = {
    "routing": (["2", "Enter"], {"expected_action": "ask"}),
    "retrieval": (["@Larkfield", "Enter"], {"gold_target": "c2"}),
    "ranking": (["@Larkfield", "1"], {"gold_target": "c2", "expected_action": "confirm"}),
    "temporal": (
        ["=Larkfield", "Enter", "=创始人", "Enter"],
        {"current_role": {"company": "Larkfield", "title": "创始人"}},
    ),
    "mutation_safety": (["=(none)", "Enter"], {"writes": []}),
    "labels": (["Tab", "Tab", "=joy, 惊讶", "Enter"], {"labels": ["joy", "惊讶"]}),
    "sets": (["=search, sharing", "Enter"], {"direct": ["search", "sharing"]}),
    "replay": (["@Larkfield", "Enter"], {"used": ["c2"]}),
    "answer": (["=bsn 18", "Enter"], {"answer": "bsn 18"}),
    "tool_calls": (
        ["Tab", "Enter", *["ArrowLeft"] * 4, "=Cusco", "Enter"],
        {"calls": [{"name": "weather", "arguments": {"city": "Cusco"}}]},
    ),
    "relevance": (["2", "2"], {"grades": {"c1": 2, "c2": 2}}),
    "tone": (["1", "2", "=40", "Enter"], {"tone": "warm", "urgent": False, "words": 40}),
}


@pytest.fixture
def page(browser):
    """Fails the test if the page fetches from elsewhere, or a script fails."""
    page, noticed = browser.new_page(viewport=DESK), []
    page.set_default_timeout(30_000)
    page.on(
        "request", lambda sent: sent.url.startswith("http://127.0.0.1:") or noticed.append(sent.url)
    )
    page.on("pageerror", noticed.append)
    yield page
    page.close()
    assert noticed == []


def opened(page, link):
    page.goto("about:blank")
    page.goto(link["link"])
    page.wait_for_selector("h1")


def press(page, *keys):
    for key in keys:
        if key.startswith("="):
            page.keyboard.type(key[1:])
        elif key.startswith("@"):
            page.keyboard.press(
                page.locator(".active label", has_text=key[1:]).locator("kbd").inner_text()
            )
        else:
            page.keyboard.press(key)


def done(page, count):
    expect(page.locator(".progress")).to_contain_text(f"{count} done", timeout=30_000)


def fits(page, name):
    """Check that nothing is wider than a phone. GOLDCASE_SCREENS names a folder for pictures."""
    for size, viewport in (("phone", PHONE), ("desk", DESK)):
        page.set_viewport_size(viewport)
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        if folder := os.environ.get("GOLDCASE_SCREENS"):
            file = Path(folder) / f"{size}-{name}.png"
            page.screenshot(path=file, full_page=True, animations="disabled")


def test_a_case_of_each_lane_goes_from_unlabelled_to_gate(bench, page):
    workspace = bench.catalog(list(CASES.values()), SETTINGS)
    with workspace.review("first", "second", owner="lead") as app:
        for link in app.links[:2]:
            opened(page, link)
            for count in range(1, len(CASES) + 1):
                lane = page.locator("h1 bdi").inner_text()
                if link["person"] == "first":
                    fits(page, lane)
                if lane == "answer":  # text is whole, stays text, and has links that open
                    expect(page.locator("article")).to_contain_text(CASES[lane]["input"])
                    assert (page.title(), page.locator("img").count()) == ("goldcase review", 0)
                    assert (
                        page.get_by_role("link").get_attribute("href")
                        == "https://example.com/a?b=1"
                    )
                press(page, *KEYS[lane][0])
                done(page, count)
        opened(page, app.links[2])
        expect(page.get_by_role("row", name="expected_action")).to_contain_text("100%")
        fits(page, "owner")
        for count in range(1, len(CASES) + 1):
            press(page, "1", "Enter")
            done(page, count)
        expect(page.locator("h1")).to_have_text("Nothing is left for you. Thank you.")
        fits(page, "finished")
    assert workspace.compile().warnings == []
    assert dict(rows(workspace, "SELECT lane, status FROM readiness")) == dict.fromkeys(
        CASES, "gate"
    )
    for case in workspace.cases(split="all").to_dicts():
        gold = {name: case[name] for name in ("gold_target", "expected_action") if case[name]}
        assert gold | json.loads(case["expected"] or "{}") == KEYS[case["case_id"]][1]


def test_back_skip_note_keys_and_chinese(bench, page):
    workspace = bench.catalog(routing_cases(3))
    with workspace.review("first") as app:
        opened(page, app.links[0])
        first = page.locator("h1 bdi").inner_text()
        press(page, "Enter")
        expect(page.get_by_role("status")).to_have_text("This needs an answer.")
        press(page, "1", "Enter")
        done(page, 1)
        press(page, "b")
        expect(page.get_by_role("radio", name="Confirm the match")).to_be_checked()
        press(page, "n", f"={HOSTILE}", "Escape", "4", "Enter")
        expect(page.locator("h1 bdi")).not_to_have_text(first)
        press(page, "s")
        fits(page, "skip")
        press(page, "=Garbled", "Enter")
        done(page, 2)
        press(page, "?")
        expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Shift+Enter")
        fits(page, "keys")
        press(page, "Escape", "2")
        for name in ("Light or dark", "中文"):
            page.get_by_role("button", name=name).press("Enter")
        expect(
            page.get_by_role("group", name="智能体应该怎么做？").get_by_label("追问用户")
        ).to_be_checked()
        fits(page, "chinese-dark")
    press(page, "Enter")
    expect(page.get_by_role("status")).to_have_text("服务器未确认，请重试。")
    workspace.compile()
    query = "SELECT case_id, answers[1].value, note FROM judgements WHERE standing = 'counted'"
    assert rows(workspace, query) == [(first, '"no_search"', HOSTILE)]
    with workspace.review("first") as app:
        assert app.links[0]["left"] == 1  # and not the one that was skipped


def test_a_dispute_is_ruled_on_with_a_note(bench, page):
    said = (
        "case_id,labeller,gold_target,expected_action\n",
        "ranking,first,c1,ask\n",
        "ranking,second,c2,confirm\n",
    )
    bench.write("raw/said.csv", "".join(said))
    workspace = bench.catalog(
        [CASES["ranking"]], f'[sources.said]\nkind = "judgements"\npath = "raw/said.csv"{SETTINGS}'
    )
    with workspace.review("lead", disputed=True) as app:
        opened(page, app.links[0])
        expect(page.locator(".rivals > div")).to_have_count(2)
        assert "second" not in page.content()
        fits(page, "disputed")
        press(page, "@Larkfield", "1", "Enter")
        expect(page.get_by_role("status")).to_contain_text("a ruling needs a note")
        press(page, "=The company matches", "Enter")
        done(page, 1)
    workspace.approve("ranking", owner="lead", privacy=True)
    assert standing(workspace, "ranking") == ("gate", [])


def test_an_output_is_rated(bench, page):
    workspace = judged(bench, before=lambda n: "Lima is the capital of Peru.")
    workspace.score("before")
    with workspace.review("first", rate="before", sample=2) as app:
        opened(page, app.links[0])
        expect(page.locator(".output")).to_contain_text("Lima is the capital")
        fits(page, "rating")
        for count in (1, 2):
            press(page, "2", "Enter")
            done(page, count)
    workspace.compile()
    assert rows(workspace, "SELECT value FROM ratings WHERE is_counted") == [(0,), (0,)]
