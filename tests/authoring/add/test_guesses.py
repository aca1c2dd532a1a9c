import hashlib
import json
from datetime import datetime

import pytest

from goldcase import InputError
from tests.support import INSIDE, gold_case, jsonl, workbook

EPOCH = 1786320000  # of INSIDE


@pytest.mark.parametrize(
    ("content", "task_id", "created_at"),
    [
        (f"Task ID,Created,cost\na,{INSIDE},46244\n", "Task ID", "Created"),
        ("任务编号;创建时间;内容\na;2026年8月10日 上午12:00;你好\n", "任务编号", "创建时间"),
        (f"user_id,requestId,at\n{EPOCH},a,{EPOCH}000\n", "requestId", "at"),
        (f"id,order,sent\na,{EPOCH + 9},{INSIDE}\n", "id", "sent"),
        ("id,date,latency_ms\na,46244,46000\n", "id", "date"),
        ("编号,日期,时间\na,2026/8/10,0:00\n", "编号", "{日期} {时间}"),
        (f'id,event\na,"{{""ts"": ""{INSIDE}""}}"\n', "id", "event.ts"),
        (f'ts,line\n{INSIDE},"{{""trace_id"": ""a""}}"\n', "line.trace_id", "ts"),
        (f"Weekly report\nPrinted,2026-08-31\n\nid,question,when\na,Who?,{INSIDE}\n", "id", "when"),
    ],
)
def test_an_exports_id_and_time(desk, content, task_id, created_at):
    found = desk.add("a.csv", content)
    assert (found["kind"], found["settings"]["columns"]) == (
        "export",
        {"task_id": task_id, "created_at": created_at},
    )
    assert desk.query("SELECT task_id, epoch(created_at) FROM population") == [("a", EPOCH)]


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        ("id,question,channel,date", "export"),
        ("id,question,answer,timestamp", "export"),
        ("id,question,answer,date", "catalog"),
        ("id,question,expected,timestamp", "catalog"),
    ],
)
def test_what_tells_a_log_from_a_dated_list_of_cases(desk, header, kind):
    assert desk.add("a.csv", f"{header}\na,Who?,Mina,{INSIDE}\n")["kind"] == kind


def test_a_column_that_repeats_anywhere_in_the_file_is_no_id(desk):
    lines = [f"s{n},u{n},{INSIDE}\n" for n in [*range(1_200), 0]]
    found = desk.add("a.csv", "session_id,user_id,ts\n" + "".join(lines))
    assert found["settings"]["columns"] == {"created_at": "ts"}
    assert desk.query("SELECT count(*) FROM population") == [(1_201,)]


TWO_TIMES = f"id,updated at,created\na,2026-09-09,{INSIDE}\n"


def test_two_times_are_a_question(desk):
    with pytest.raises(InputError, match=r'could be the time: "updated at", "created"\n.*--time'):
        desk.add("a.csv", TWO_TIMES)
    asked = []
    found = desk.add("a.csv", TWO_TIMES, ask=lambda *question: asked.append(question) or 1)
    assert asked[0][1] == ['updated at, such as "2026-09-09"', f'created, such as "{INSIDE}"']
    assert found["settings"]["columns"]["created_at"] == "created"


def test_an_unproved_date_order_is_a_question_and_a_proved_one_is_written_down(desk):
    with pytest.raises(InputError, match=r"Pass  --set time_format='%d/%m/%Y %H:%M'  or  '%m/"):
        desk.add("a.csv", "id,ts\na,08/10/2026 0:00\n")
    desk.add("a.csv", "id,ts\na,08/10/2026 0:00\n", ask=lambda _, at: at.index("month, day, year"))
    found = desk.add("b.csv", "id,ts\nb,8/10/26 0:00\nc,7/13/26 0:00\n")
    assert found["settings"]["time_format"] == "%m/%d/%y %H:%M"
    assert desk.query("SELECT epoch(created_at) FROM population") == [(EPOCH,)] * 2


def test_times_that_a_spreadsheet_ruined_are_explained(desk):
    with pytest.raises(InputError, match="rounded by a spreadsheet"):
        desk.add("a.csv", "编号,时间,问题\n1,2.01812E+11,谁\n".encode("gbk"))


def test_the_encoding_is_written_down(desk):
    found = desk.add("a.csv", "编号,问题,预期动作\nC1,她是谁,追问\n".encode("gb18030"))
    assert found["settings"]["encoding"] == "gb18030"
    assert desk.workspace.compile().warnings == []


HASHED = sorted(
    hashlib.sha256(b'{"input_text":"%s"}' % text).hexdigest()[:12] for text in (b"a", b"b")
)
ROUTING = [("C1", "Who?", "ask", "routing"), ("C2", "Save it", "no_search", "routing")]
WHEN = datetime.fromisoformat("2026-08-10")
CATALOGS = {
    "words.csv": "Test ID,User Input,Expected\nC1,Who?,Ask.\nC2,Save it,No Search\n",
    "chinese.xlsx": workbook(
        [
            ["用例清单"],
            [],
            ["用例编号", "问题（Question）", "预期动作 ", "日期"],
            ["C1", "Who?", "追问", WHEN],
            ["C2", "Save it", "不搜索。", WHEN],
            ["合计", 2],
        ]
    ),
    "tables.md": (
        "# Cases\n## Routing\n|id|question|action|\n|-|-|-|\n|C1|Who?|**ask**|\n\n"
        "## 路由\n|编号|问题|预期|\n|-|-|-|\n|C2|Save it|不搜索|\n"
    ),
    "headings.md": (
        "# Cases\n## C1: a bare question\n- **Input:** Who?\n- **Expected:** ask\n"
        "## C2: a note\n- 输入：Save it\n- 预期：no_search\n"
    ),
    "list.md": "- C1: Who?\n  - expected: ask\n- C2: Save it\n  - expected: no_search\n",
    "changelog.md": (
        "|id|question|action|\n|-|-|-|\n|C1|Who?|ask|\n|C2|Save it|no_search|\n\n"
        "|Date|Change|\n|-|-|\n|2026-08-01|first|\n"
    ),
    "arrows.md": "- C1: Who? -> ask\n- C2: Save it -> no search\n",
    "keyed.yaml": "cases:\n  C1: {q: 'Who?', gold: ask}\n  C2: {q: Save it, gold: no_search}\n",
    "keyed.json": '{"C1":{"q":"Who?","gold":"ask"},"C2":{"q":"Save it","gold":"no_search"}}',
    "nested.yaml": (
        "id: suite\ndate: 2026-08-01\ngroups:\n- tests:\n"
        "  - {id: C1, vars: {query: 'Who?'}, action: ask}\n"
        "- tests:\n  - {id: C2, vars: {query: Save it}, action: no_search}\n"
    ),
}


@pytest.mark.parametrize("name", CATALOGS)
def test_a_catalog_as_people_write_it(desk, name):
    assert desk.add(name, CATALOGS[name])["kind"] == "catalog"
    query = "SELECT case_id, input_text, expected_action, claim_scope FROM cases ORDER BY 1"
    assert desk.query(query) == ROUTING
    assert desk.query("SELECT status FROM readiness") == [("shadow",)] * 2


def test_a_canonical_catalog_needs_no_mapping_and_gains_no_trust(desk):
    cases = [gold_case("a"), gold_case("b", without=["adjudication"])]
    assert desk.add("a.jsonl", jsonl(*cases))["settings"].keys() == {"kind", "path"}
    query = "SELECT DISTINCT case_id, status FROM readiness ORDER BY 1"
    assert desk.query(query) == [("a", "gate"), ("b", "shadow")]


def test_json_in_a_cell_and_dotted_headers_fill_nested_fields(desk):
    snapshot = json.dumps([{"candidate_ref": "x", "retrieved_at": INSIDE}]).replace('"', '""')
    desk.add("a.csv", f'id,input_clues.name,公司,candidates,target\na,NA,Acme,"{snapshot}",x\n')
    assert desk.query("SELECT input_clues, gold_target, claim_scope FROM cases") == [
        ('{"company":"Acme","name":"NA"}', "x", "identity")
    ]
    assert desk.query("SELECT candidate_ref FROM candidates") == [("x",)]


def test_free_text_gold_is_kept_as_an_answer_and_a_tests_name_is_no_person(desk):
    found = desk.add("a.csv", "name,question,expected,status\ncapital,Where?,Paris,open\n")
    assert desk.query("SELECT case_id, input_clues, expected, extra FROM cases") == [
        ("capital", None, '{"answer":"Paris"}', '{"status":"open"}')
    ]
    assert found["settings"]["defaults"] == {"lanes": ["answer"]}


def test_a_word_that_it_does_not_know_is_named(desk):
    path = desk.file("a.csv", "id,question,action\n1,a,ask\n2,b,转人工\n")
    (warning,) = desk.workspace.add(path).warnings
    assert '"转人工" for expected_action' in warning


def test_ids_that_another_catalog_has_get_a_prefix_unless_the_file_is_an_overlay(desk):
    desk.add("a.csv", "id,question\n1,Who?\n")
    desk.add("b.csv", "id,question\n1,Why?\n")
    assert desk.add("c.csv", "id,owner\n1,team\n")["kind"] == "overlay"
    query = "SELECT case_id, input_text, adjudication.owner FROM cases ORDER BY 1"
    assert desk.query(query) == [("1", "Who?", "team"), ("b-1", "Why?", None)]


def test_each_sheet_with_records_becomes_a_source(desk):
    content = workbook(
        Notes=[["Read me"], ["Invented"]],
        Logs=[["id", "time"], ["a", WHEN]],
        Cases=[["id", "question"], ["c", "Who?"]],
    )
    found = desk.workspace.add(desk.file("book.xlsx", content)).sources
    assert [(at["source"], at["kind"]) for at in found] == [
        ("book_logs", "export"),
        ("book_cases", "catalog"),
    ]
    assert 'Left out: "Notes"' in found[-1]["notes"][-1]
    assert (desk.query("SELECT accepted FROM ledger"), len(desk.raw())) == ([(1,), (1,)], 1)


def test_nested_json_records_are_found(desk):
    pages = [{"day": "2026-08-10", "rows": [{"id": name, "ts": INSIDE}]} for name in "ab"]
    found = desk.add("a.json", json.dumps({"meta": {"tags": [{"k": 1}]}, "data": pages}))
    assert found["settings"]["records"] == "data[].rows[]"
    assert desk.query("SELECT task_id FROM population ORDER BY 1") == [("a",), ("b",)]


def test_a_list_that_repeats_anothers_rows_is_no_second_source(desk):
    spans = [{"id": name, "ts": INSIDE} for name in "ab"]
    found = desk.add("a.json", json.dumps({"trace": {"spans": spans}, "spans": spans}))
    assert found["settings"]["records"] == "spans[]"
    assert desk.query("SELECT task_id FROM population ORDER BY 1") == [("a",), ("b",)]


def test_each_list_of_cases_becomes_a_source_and_other_lists_are_named(desk):
    case = {"id": "a", "input": "Who?"}
    content = {
        "train": [case, case | {"id": "b"}],
        "test": [case | {"id": "c"}],
        "tools": [{"k": 1}],
    }
    found = desk.workspace.add(desk.file("a.json", json.dumps(content))).sources
    assert desk.query("SELECT source, case_id FROM cases ORDER BY 2") == [
        ("a_train", "a"),
        ("a_train", "b"),
        ("a_test", "c"),
    ]
    assert 'Left out: "tools[]"' in found[-1]["notes"][-1]


@pytest.mark.parametrize(
    ("name", "content", "ids"),
    [
        (
            "a.jsonl",
            jsonl(*({"inputs": {"question": q}, "outputs": {"answer": "x"}} for q in "ab")),
            HASHED,
        ),
        (
            "a.yaml",
            "description: bot\ntests:\n- {description: a, input: x}\n- {description: b, input: x}",
            "ab",
        ),
        ("a.md", "|#|question|\n|-|-|\n|1|a|\n\n|#|question|\n|-|-|\n|1|b|\n", HASHED),
        ("a.md", "Q: a\nA: x\n\nQ: b\nA: y\n", HASHED),
        ("a.csv", "question,expected\nsame,x\nsame,y\n", "23"),
    ],
    ids=range(5),
)
def test_cases_without_ids_get_what_tells_them_apart(desk, name, content, ids):
    warnings = desk.workspace.add(desk.file(name, content)).warnings
    assert desk.query("SELECT case_id FROM cases WHERE input_text NOTNULL ORDER BY 1") == list(
        zip(ids)
    )
    assert ["known by its row" in warning for warning in warnings] == [True] * (ids == "23")


def test_an_id_inside_json_text_inside_json(desk):
    desk.add("a.json", json.dumps([{"line": '{"trace_id": "t"}', "timestamp": EPOCH}]))
    assert desk.query("SELECT task_id FROM population") == [("t",)]


def test_a_header_that_names_the_zone_sets_it(desk):
    assert desk.add("a.csv", "id,时间（北京时间）\na,2026-08-10 08:00\n")["kind"] == "export"
    assert desk.query("SELECT epoch(created_at) FROM population") == [(EPOCH,)]


def test_a_file_without_a_header_is_refused(desk):
    with pytest.raises(InputError, match="has no header"):
        desk.add("a.csv", f"a,{INSIDE}\nb,{INSIDE}\n")


def test_an_id_that_repeats_is_warned_of(desk):
    (warning,) = desk.workspace.add(desk.file("a.csv", "id,ts\n" + f"a,{INSIDE}\n" * 2)).warnings
    assert warning.startswith("2 rows of")


def test_the_options_override_the_guesses(desk):
    content = f"id,key,question,ts\n1,k,Who?,{INSIDE}\n"
    options = {"kind": "catalog", "name": "my cases", "id_column": "key"}
    desk.add("a.csv", content, settings={"defaults": {"claim_scope": "routing"}}, **options)
    query = "SELECT source, case_id, epoch(observed_at), claim_scope FROM cases"
    assert desk.query(query) == [("my cases", "k", EPOCH, "routing")]


def test_answers_with_an_annotator_are_judgements(desk):
    catalog = "id,question,action,annotator\nR1,Who?,ask,x\nR2,Why?,ask,x\n"
    assert desk.add("cases.csv", catalog)["kind"] == "catalog"
    labels = "item,标注人,预期动作,时间\nR1,x,追问,2026-08-01\nR1,y,不搜索,2026-08-02\n"
    found = desk.add("labels.csv", labels)
    assert (found["kind"], found["file"]) == ("judgements", "raw/judgements/labels.csv")
    said = "SELECT labeller, day(labelled_at), answers[1].value FROM judgements"
    assert desk.query(said) == [("x", 1, '"ask"'), ("y", 2, '"no_search"')]
