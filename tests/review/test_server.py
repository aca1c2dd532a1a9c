"""What the app's server shows, refuses and keeps."""

import errno
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from goldcase import ConfigError, Workspace
from tests.review.support import CASES, Person, routing_cases
from tests.support import Bench, jsonl, rows
from tests.test_production_to_gold import committed, git


def judgements(workspace):
    workspace.compile()
    return rows(
        workspace,
        "SELECT case_id, labeller, answers[1].value, standing FROM judgements ORDER BY ALL",
    )


def test_a_labeller_gets_no_gold_label_or_score_and_each_has_an_order_of_their_own(bench):
    people = [
        CASES["ranking"]["candidate_snapshot"][0] | {"candidate_ref": f"c{n}"} for n in range(9)
    ]
    case = CASES["ranking"] | {
        "candidate_snapshot": people,
        "note": "telltale",
        "recorded": "telltale",
    }
    workspace = bench.catalog([case | {"expected": {"why": "telltale"}}, *routing_cases(9)])
    with workspace.review("first", "second", lane="ranking") as app:
        first, second = map(Person, app.links)
        first.answer(first.screen, gold_target="c3", expected_action="ask", note="telltale")
        reply = second.post("state")
        assert not re.search("telltale|0.987|first|overview|retrieved_at", reply.text)
        screens = first.post("back").json()["screen"], reply.json()["screen"]
        assert second.answer(screens[0], gold_target="c3", expected_action="ask").status_code == 400
    orders = [[card["ref"] for card in screen["cards"]] for screen in screens]
    assert len({*map(tuple, orders), tuple(sorted(orders[0]))}) == 3


def test_other_links_hosts_origins_and_sizes_are_refused(bench):
    workspace = bench.catalog(routing_cases(1))
    with workspace.review("first") as app:
        person = Person(app.links[0])
        body = {"token": person.screen["token"], "cells": {"expected_action": "ask"}}
        refused = [
            person.post("save", {"Authorization": "Bearer guess"}, **body),
            person.post("save", {"Host": "elsewhere.example"}, **body),
            person.post("save", {"Origin": "http://elsewhere.example"}, **body),
            httpx.get(person.url, headers={"Host": "elsewhere.example"}),
            person.post("skip", token=body["token"], reason="x" * 1_000_001),
            httpx.get(f"{person.url}/..%2fserver.py"),
            person.answer(body, expected_action="ask", labeller="second"),
            person.answer(body, expected_action="dance"),
            person.post("skip", token=body["token"], reason=" "),
        ]
        assert [reply.status_code for reply in refused] == [
            401,
            403,
            403,
            403,
            413,
            404,
            422,
            422,
            422,
        ]
    assert (person.url.rpartition(":")[0], judgements(workspace)) == ("http://127.0.0.1", [])
    with (
        pytest.raises(ConfigError, match="nothing awaits first"),
        workspace.review("first", disputed=True),
    ):
        pass


def test_a_double_submit_and_a_second_tab_label_only_the_case_that_they_show(bench):
    workspace = bench.catalog(routing_cases(2))
    with workspace.review("first") as app:
        person = Person(app.links[0])
        shown = person.screen
        for action in ("ask", "ask", "gather"):
            reply = person.answer(shown, expected_action=action).json()
            assert (reply["done"], reply["left"]) == (1, 1)
    assert judgements(workspace) == [
        (shown["case_id"], "first", '"ask"', "replaced"),
        (shown["case_id"], "first", '"gather"', "counted"),
    ]


def test_a_case_that_is_edited_while_it_is_open_comes_again(bench):
    workspace = bench.catalog(cases := routing_cases(1))
    with workspace.review("first") as app:
        person = Person(app.links[0])
        shown = person.screen
        bench.write("raw/cases.jsonl", jsonl(cases[0] | {"input_text": "Thanks"}))
        reply = person.answer(shown, expected_action="ask").json()
        assert (reply["stale"], reply["screen"]["input_text"]) == (True, "Thanks")
        person.answer(reply["screen"], expected_action="no_search")
    assert [row[2:] for row in judgements(workspace)] == [
        ('"ask"', "stale"),
        ('"no_search"', "counted"),
    ]


def test_a_full_disk_is_said_and_leaves_no_half_line(bench, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    workspace = bench.catalog(routing_cases(2))
    with workspace.review("first") as app:
        person = Person(app.links[0])
        shown = person.answer(person.screen, expected_action="ask").json()["screen"]
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            reply = person.answer(shown, expected_action="gather")
        assert (reply.status_code, reply.json()["detail"]) == (507, "No space left on device")
        assert (person.screen, len(judgements(workspace))) == (shown, 1)
        person.answer(shown, expected_action="gather")
    assert len(judgements(workspace)) == 2


def test_ten_labellers_and_compiles_at_once_lose_nothing(bench):
    def label_all(person):
        screen = person.screen
        while screen:
            screen = person.answer(screen, expected_action="ask").json()["screen"]

    workspace = bench.catalog(routing_cases(10))
    with workspace.review(*"abcdefghij") as app, ThreadPoolExecutor(10) as pool:
        working = [pool.submit(label_all, Person(link)) for link in app.links]
        while not all(job.done() for job in working):
            assert workspace.compile().warnings == []
    assert [row[3] for row in judgements(workspace)] == ["counted"] * 100


def test_a_kill_keeps_each_answer_and_two_clones_merge(tmp_path):
    origin = Bench(tmp_path / "origin")
    Workspace.init(origin.root).add(Bench(tmp_path).write("cases.jsonl", jsonl(*routing_cases(2))))
    Workspace(origin.root).compile()
    git(origin.root, "init", "-q")
    committed(origin.root)
    for name in ("first", "second"):
        git(tmp_path, "clone", "-q", "origin", name)
        command = [
            sys.executable,
            "-m",
            "goldcase",
            "review",
            "--labeller",
            name,
            "--no-browser",
            "--format",
            "csv",
        ]
        with subprocess.Popen(
            command, cwd=tmp_path / name, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                server.stdout.readline()
                person = Person({"link": server.stdout.readline().strip().rpartition(",")[2]})
                assert person.answer(person.screen, expected_action="ask").json()["done"] == 1
            finally:
                server.kill()
        committed(tmp_path / name)
    git(tmp_path / "first", "pull", "-q", "--no-rebase", "--no-edit", "../second")
    assert sorted(row[1] for row in judgements(Workspace(tmp_path / "first"))) == [
        "first",
        "second",
    ]
