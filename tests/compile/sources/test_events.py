"""Events: counts, attribution and importance."""

import random
from datetime import UTC, datetime, timedelta

import duckdb
import pytest

from goldcase import ConfigError, InputError
from tests.support import AUGUST, jsonl, rows

START = datetime(2026, 8, 1, tzinfo=UTC)
DAY = 24 * 60
COLUMNS = 'columns.created_at = ["event.ts", "ts"]\n'


def event(kind, minutes, scope="s", subject="m", session="s", **more):
    """So many minutes after the window's start."""
    stamp = round((START + timedelta(minutes=minutes)).timestamp() * 1000)
    names = {"kind": kind, "scope": scope, "subject": subject, "session": session}
    return names | {"event": {"ts": stamp}} | more


def log(bench, events, settings="", window=AUGUST):
    bench.write("raw/e.jsonl", jsonl(*({"id": f"e{at}"} | one for at, one in enumerate(events))))
    source = f'[sources.e]\nkind = "events"\npath = "raw/e.jsonl"\n{COLUMNS}'
    return bench.configure(f"[window]\n{window}\n{source}{settings}")


def test_each_declared_kind_has_a_status(bench):
    events = [
        event("seen", 23 * DAY),
        event("seen", 0, event=None, ts="2026-08-02T00:00:00Z"),
        event("read", 23 * DAY - 1),
        event("cite", -90 * DAY),
        event("success", 0, event={"ts": 0}),
        event("reuse", 31 * DAY),
        event("Seen", 0),
        event(None, 0),
    ]
    workspace = log(bench, events, 'kinds = ["seen", "read", "cite", "success", "reuse"]\n')
    report = workspace.compile()
    assert rows(workspace, "SELECT kind, status, events, rejected FROM event_kinds") == [
        ("seen", "active", 2, 0),
        ("read", "silent", 1, 0),
        ("cite", "silent", 0, 0),
        ("success", "all_rejected", 0, 1),
        ("reuse", "no_producer", 0, 0),
        ("(blank)", "undeclared", 1, 0),
        ("Seen", "undeclared", 1, 0),
    ]
    assert [report.ledger[0][at] for at in ("accepted", "rejected", "skipped", "leaked")] == [
        5,
        1,
        2,
        0,
    ]
    assert any('no_producer kinds: "reuse"' in warning for warning in report.warnings)
    assert rows(workspace, "SELECT count(*), sum(events) FROM event_counts") == [(5 * 30 + 2, 5)]


def test_days_are_those_of_the_windows_zone(bench):
    window = 'timezone = "Asia/Shanghai"\nstart = 2026-08-01\nend = 2026-08-03'
    workspace = log(
        bench,
        [event("a", 15 * 60), event("a", 16 * 60), event("a", 17 * 60)],
        'kinds = "a"',
        window,
    )
    workspace.compile()
    counts = [(row["day"], row["events"]) for row in workspace.events().event_counts]
    assert counts == [("2026-08-01", 1), ("2026-08-02", 2)]


def test_a_silent_kind_fails_the_nightly_job(bench):
    events, kinds = [event("seen", 29 * DAY)], 'kinds = ["seen", "reuse"]\n'
    log(bench, events, kinds)
    done = bench.run("nightly")
    assert (done.returncode, 'came to 1: "reuse"' in done.stdout) == (1, True)
    assert log(bench, events, kinds + "nightly.max_silent_kinds = 1").nightly().passed


def test_attribution_by_hand(bench):
    events = [
        event("cite", -3, subject="before"),
        event("correction", 2),
        event("read", 100, subject="first"),
        event("cite", 100, subject="second"),
        event("seen", 101, subject="no cause"),
        event("cite", 102, scope="other"),
        event("success", 130),
        event("success", 130.01),
        event("cite", 200),
        event("correction", 200),
        event("cite", 300, scope=None),
        event("correction", 301, scope=None),
    ]
    workspace = log(bench, events)
    workspace.compile()
    query = "SELECT event_id, cause_subject, gap_seconds, cause_in_window FROM attributions"
    assert rows(workspace, query) == [
        ("e1", "before", 300, False),
        ("e6", "second", 1800, True),
        *((name, None, None, None) for name in ("e7", "e9", "e11")),
    ]
    assert rows(workspace, "SELECT * EXCLUDE source FROM attribution_hits") == [
        ("correction", 5, 3, 1, 1, 1),
        ("correction", 30, 3, 1, 1, 1),
        ("success", 5, 2, 0, 0, 0),
        ("success", 30, 2, 1, 0, 0),
    ]
    assert rows(workspace, "SELECT kind FROM events ORDER BY row") == [
        (at["kind"],) for at in events
    ]
    assert rows(workspace, "SELECT count(*) FROM population") == [(11,)]


def test_attribution_agrees_with_a_plain_search(bench):
    chance = random.Random(5)
    drawn = [
        (
            chance.choice(["cite", "read", "seen", "correction"]),
            chance.randint(-60, 900),
            chance.choice("abc"),
        )
        for _ in range(400)
    ]
    workspace = log(bench, [event(*at) for at in drawn], "attribution.lookback_minutes = 20")
    workspace.compile()

    def cause(time, scope):
        earlier = [
            (other, at)
            for at, (kind, other, where) in enumerate(drawn)
            if kind in ("cite", "read") and where == scope and 0 < time - other <= 20
        ]
        return f"e{max(earlier)[1]}" if earlier else None

    assert dict(rows(workspace, "SELECT event_id, cause_id FROM attributions")) == {
        f"e{at}": cause(time, scope)
        for at, (kind, time, scope) in enumerate(drawn)
        if kind == "correction" and time >= 0
    }


def test_importance_by_hand(bench):
    events = [
        *(event("seen", 1, subject="often", session=name) for name in "abcd"),
        event("seen", 1, subject="wrong"),
        event("correction", 2, subject="wrong"),
        event("seen", 2, subject=None),
        event("cite", -1, subject="before"),
    ]
    workspace = log(bench, events)
    workspace.compile()
    (found,) = workspace.events().importance_range
    assert (found["lowest"], found["highest"]) == pytest.approx((0.30, 0.65))
    assert (found["subjects"], found["without_subject"]) == (2, 1)
    assert found["always_zero"] == ["success", "reuse"]

    weights = "importance = { positive_weight = 0.6, correction_weight = 2, useful_cap = 2 }"
    log(bench, [*events, event("reuse", 3, subject="often")], weights).compile()
    with duckdb.connect(
        bench.root / "compiled/current/goldcase.duckdb", read_only=True
    ) as database:
        scores = dict(database.sql("SELECT subject, importance FROM importance").fetchall())
    assert scores == pytest.approx({"often": 0.5 + 0.6 * (0.5 + 0.25), "wrong": 0})


def test_an_attributed_correction_lowers_its_memorys_importance(bench):
    events = [
        event("cite", 1, subject="fine"),
        event("cite", 2, subject="wrong"),
        event("correction", 3, subject=None),
    ]
    workspace = log(bench, events)
    workspace.compile()
    # Each has 0.5 + 0.3 × 0.5 × 1/3, and one of the second's two events is a correction.
    assert dict(rows(workspace, "SELECT subject, importance FROM importance")) == pytest.approx(
        {"fine": 0.55, "wrong": 0.55 - 0.5 * 1 / 2}
    )


def test_personal_scopes_are_hidden_and_stay_apart(bench):
    one, other = "lin.qiu@corp-mail.cn", "he.yan@corp-mail.cn"
    events = [event("cite", 1, one), event("correction", 2, other), event("correction", 3, one)]
    workspace = log(bench, events)
    workspace.compile()
    assert rows(workspace, "SELECT cause_id FROM attributions") == [(None,), ("e0",)]
    assert rows(workspace, "FROM events WHERE contains(scope, '@')") == []


def test_an_empty_log_and_none(bench):
    workspace = log(bench, [], 'kinds = "seen"')
    workspace.compile()
    assert "no_producer" in bench.run("events").stdout
    bench.configure('[window]\ntimezone = "UTC"').compile()
    assert rows(workspace, "FROM events") == []
    with pytest.raises(ConfigError, match="has no events"):
        workspace.events()


def test_mistakes_are_named(bench):
    with pytest.raises(ConfigError, match='Did you mean "cite"'):
        log(bench, [], 'kinds = "cite"\nattribution.to = "cites"').compile()
    with pytest.raises(InputError, match=r"columns\.kind needs"):
        log(bench, [{"type": "seen", "ts": "2026-08-02"}]).compile()


@pytest.mark.parametrize(
    ("settings", "sessions", "cause"),
    [("", "aba", "e0"), ('columns.scope = "scope"', "aba", "e1"), ("", [None] * 3, None)],
)
def test_a_column_merely_named_scope_does_not_join_sessions(bench, settings, sessions, cause):
    kinds = ("cite", "cite", "correction")
    events = [event(kinds[at], at + 1, "Workspace", session=sessions[at]) for at in range(3)]
    events = [{key: value for key, value in one.items() if value} for one in events]
    workspace = log(bench, events, settings)
    warnings = workspace.compile().warnings
    assert rows(workspace, "SELECT cause_id FROM attributions") == [(cause,)]
    assert any("no event is attributed" in warning for warning in warnings) == (cause is None)
