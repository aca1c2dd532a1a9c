"""A task is a trace, whose own spans are its bundle."""

import json
import random

import pytest

from tests.support import AUGUST, INSIDE, TOO_EARLY, fates, jsonl, rows


def span(trace, span_id, parent=None, second=0, **more):
    time = f"2026-08-10T00:00:{second:02}Z"
    usual = {"start_time": time, "end_time": time, "inputs": {"question": f"about {trace}"}}
    return {"id": span_id, "trace_id": trace, "parent_run_id": parent} | usual | more


def source(bench, settings='preset = "langsmith"', **files):
    for name, spans in files.items():
        bench.write(f"raw/{name}.jsonl", jsonl(*spans))
    table = '[sources.logs]\nkind = "export"\npath = "raw/*.jsonl"'
    return bench.configure(f"[window]\n{AUGUST}\n{table}\n{settings}")


def test_a_trace_over_two_files_is_one_task_with_its_roots_time(bench):
    first = [
        span("a", "2", "1", 1, model="small"),
        span("b", "1", second=9),
        span("a", "3", "1", 2),
    ]
    second = [
        span("a", "1", second=5),
        span("a", "3", "1", 2),
        span("a", "4", "3", 3, model="large"),
    ]
    workspace = source(bench, 'preset = "langsmith"\nstrata = "model"', one=first, two=second)
    ledger = [(row["read"], row["accepted"], row["skipped"]) for row in workspace.compile().ledger]
    assert ledger == [(3, 1, 2), (3, 1, 2)]
    query = "SELECT task_id, second(created_at), model, bundle_status FROM population ORDER BY 1"
    assert rows(workspace, query) == [("a", 5, "small", "readable"), ("b", 9, None, "readable")]
    assert sorted(rows(workspace, "SELECT record_id, reason FROM skipped")) == [
        *[("a", "child_span")] * 3,
        ("a", "duplicate"),
    ]
    assert workspace.verify().passed


def test_the_root_puts_a_trace_inside_or_outside_the_window(bench):
    spans = [
        span("old", "1", start_time=TOO_EARLY),
        span("old", "2", "1"),
        span("late", "1"),
        span("late", "2", "1", start_time="2026-09-02T00:00:00Z"),
    ]
    assert fates(source(bench, a=spans)) == {
        1: "before_window",
        2: "child_span",
        3: "accepted",
        4: "child_span",
    }


def test_what_a_trace_lacks_is_its_missingness(bench):
    spans = [
        *(span("whole", "1", inputs={}), span("whole", "2", "1")),
        *(span("rootless", "3", "2", 7), span("rootless", "2", "1", 4)),
        *(span("gap", "1"), span("gap", "3", "2")),
        span("open", "1", end_time=None),
        span("blank", "1", inputs={}),
    ]
    workspace = source(bench, a=spans)
    assert workspace.compile().missingness[0]["rate"] == 4 / 5
    assert rows(workspace, "SELECT task_id, row, bundle_status FROM population") == [
        ("whole", 1, "readable"),
        ("rootless", 4, "no_root"),
        ("gap", 5, "cut_off"),
        ("open", 7, "cut_off"),
        ("blank", 8, "no_input"),
    ]


@pytest.mark.parametrize(
    ("settings", "tasks"),
    [
        ('preset = "langsmith"', ["a"]),
        ('preset = "langsmith"\ncolumns.task_id = "trace_id"', ["a"]),
        ('preset = "langsmith"\nunit = "span"', ["1", "2"]),
        ('preset = "langsmith"\ncolumns.task_id = "name"', ["x", "y"]),
        ('preset = "langfuse"', ["a"]),
        ('unit = "trace"\ncolumns = { task_id = "trace_id", created_at = "start_time" }', ["a"]),
    ],
)
def test_which_sources_are_of_traces(bench, settings, tasks):
    workspace = source(bench, settings, a=[span("a", "1", name="x"), span("a", "2", "1", name="y")])
    workspace.compile()
    assert workspace.sql("FROM population")["task_id"].to_list() == tasks


def test_langfuses_scores_are_no_spans(bench):
    scores = [{"id": name, "trace_id": "a", "timestamp": INSIDE} for name in ("s1", "s2")]
    workspace = source(bench, 'preset = "langfuse"', a=scores)
    assert (fates(workspace, "id"), workspace.status().missingness) == (
        {"s1": "accepted", "s2": "accepted"},
        [],
    )


def test_random_forests_in_random_files_give_one_root_each(bench):
    chance, spans = random.Random(5), []
    for trace in range(40):
        for number in range(chance.randint(1, 8)):
            parent = f"n{chance.randrange(number)}" if number else None
            spans.append(span(f"t{trace}", f"n{number}", parent, chance.randrange(60), n=number))
    chance.shuffle(spans)
    files = {f"f{index}": spans[index::3] + chance.sample(spans, 10) for index in range(3)}
    workspace = source(bench, 'preset = "langsmith"\nkeep_columns = "n"', **files)
    workspace.compile()
    query = "SELECT count(*), count(DISTINCT task_id), max(n), max(bundle_status) FROM population"
    assert rows(workspace, query) == [(40, 40, "0", "readable")]


def test_draft_reads_a_traces_own_spans(bench):
    chat = {
        "messages": [{"type": "system", "content": "Be kind"}, {"type": "human", "content": "Hi?"}]
    }
    found = [{"candidate_ref": "d1", "retrieved_at": INSIDE}]
    spans = [
        span("a", "1", inputs="null"),
        span("a", "2", "1"),
        span("b", "1", inputs=chat),
        span("b", "2", "1", outputs={"documents": found}),
        span("c", "2", "1"),
    ]
    settings = 'preset = "langsmith"\ndraft.columns.candidate_snapshot = "outputs.documents"'
    workspace = source(bench, settings, a=spans)
    lines = (bench.root / workspace.draft(3).file).read_text().splitlines()
    cases = {case["task_id"]: case for case in map(json.loads, lines)}
    assert {name: case["input"] for name, case in cases.items()} == {
        "a": "about a",
        "b": "Hi?",
    }
    assert cases["b"]["candidate_snapshot"] == found


def test_add_says_how_many_traces_the_spans_make(bench):
    spans = [span("a", "1", run_type="chain"), span("a", "2", "1"), span("b", "1")]
    added = bench.configure(f"[window]\n{AUGUST}").add(bench.write("in.jsonl", jsonl(*spans)))
    assert any("3 spans make 2 traces" in note for note in added.sources[0]["notes"])


def test_otlp_marks_a_root_with_a_remote_parent_and_a_span_without_a_trace(bench):
    def otlp(trace, name, **more):
        time = "1786320000000000000"  # 10 August 2026
        return {"traceId": trace * 32, "spanId": name * 16, "startTimeUnixNano": time} | more

    spans = [
        otlp("a", "1", parentSpanId="f" * 16, flags=0x301),
        otlp("a", "2", parentSpanId="1" * 16, flags=0x101),
        otlp("b", "3", parentSpanId="f" * 16, flags=0x101),
        *(otlp("0", "4"), otlp("0", "5")),
    ]
    batch = {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}
    workspace = source(bench, 'preset = "otlp"', a=[batch])
    workspace.compile()
    assert rows(workspace, "SELECT bundle_status FROM population") == [("readable",), ("no_root",)]
    assert rows(workspace, "SELECT reason FROM rejected") == [("missing_id",)] * 2
