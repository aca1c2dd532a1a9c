"""Invented annotations, laid out as Label Studio and Argilla export them."""

import csv
import io
import json

import pytest

from goldcase import InputError
from tests.support import jsonl, rows

TIME = "2026-08-10T10:00:00.123456Z"
CASES = [{"case_id": name, "input_text": f"About {name}", "lanes": ["labels"]} for name in "abc"]
# Case c has no answer. The tasks' own data has a label, which is nobody's answer.
ANSWERS = {
    "a": {"1": ["late, again", "refund"], "2": ["refund", "late, again"]},
    "b": {"1": ["late, again"], "2": ["bug", "refund"]},
    "c": {},
}


def studio_annotation(person, question, choices, **more):
    result = [{"from_name": question, "type": "choices", "value": {"choices": choices}}]
    return {"id": 1, "completed_by": person, "result": result, "updated_at": TIME} | more


def studio_tasks():
    return [
        {
            "id": 100 + number,
            "annotations": [studio_annotation(int(at), "topics", said[at]) for at in said],
            "drafts": [],
            "predictions": [studio_annotation(None, "topics", ["guess"])],
            "data": {"case_id": name, "text": "x", "labels": "old", "expected_action": "ask"},
        }
        for number, (name, said) in enumerate(ANSWERS.items())
    ]


def studio_rows():
    for number, (name, said) in enumerate(ANSWERS.items()):
        for person, choices in said.items() or [("", [])]:
            answer = (
                {"topics": choices[0] if len(choices) == 1 else {"choices": choices}}
                if choices
                else {}
            )
            own = {"annotator": person and int(person), "annotation_id": 7 if person else None}
            times = {"created_at": TIME, "updated_at": TIME, "lead_time": 1.5}
            task = {"case_id": name, "text": "x", "labels": "old", "id": 100 + number}
            yield task | answer | own | times


def argilla_flat():
    for name, said in ANSWERS.items():
        yield {
            "id": name,
            "_server_id": f"server-{name}",
            "labels": "old",
            "topics.responses": list(said.values()) or None,
            "topics.responses.users": list(said) or None,
            "topics.responses.status": ["submitted"] * len(said) or None,
            "topics.suggestion": ["guess"],
        }


def argilla_nested(**status):
    for name, said in ANSWERS.items():
        responses = [{"value": said[user], "user_id": user} | status for user in said]
        yield {
            "id": name,
            "fields": {"text": "x"},
            "metadata": {"labels": "old"},
            "suggestions": {"topics": {"value": ["guess"], "agent": "model"}},
            "responses": {"topics": responses} if said else {},
        }


def as_csv(records):
    records = list(records)
    names = sorted({name for record in records for name in record})
    writer = csv.DictWriter(out := io.StringIO(), names)
    writer.writeheader()
    for record in records:
        nested = {key: json.dumps(at) for key, at in record.items() if isinstance(at, list | dict)}
        writer.writerow(record | nested)
    return out.getvalue()


EXPORTS = {
    "studio": ("label-studio", "a.json", json.dumps(studio_tasks())),
    "studio-min": ("label-studio", "a.json", json.dumps(list(studio_rows()), indent=1)),
    "studio-csv": ("label-studio", "a.csv", as_csv(studio_rows())),
    "argilla-flat": ("argilla", "a.json", json.dumps(list(argilla_flat()))),
    "argilla-csv": ("argilla", "a.csv", as_csv(argilla_flat())),
    "argilla-nested": ("argilla", "a.jsonl", jsonl(*argilla_nested(status="submitted"))),
}


def with_source(bench, preset, name, content, settings=""):
    bench.write(f"raw/{name}", content if isinstance(content, str) else json.dumps(content))
    source = f'[sources.said]\nkind = "judgements"\npath = "raw/{name}"\npreset = "{preset}"\n'
    return bench.catalog(CASES, source + settings)


def judged(workspace):
    query = "SELECT case_id, labeller, unnest(answers) FROM judgements ORDER BY ALL"
    found = rows(workspace, query)
    return [(*whose, answer["field"], json.loads(answer["value"])) for *whose, answer in found]


@pytest.mark.parametrize("through_add", [False, True])
@pytest.mark.parametrize("layout", EXPORTS)
def test_an_export_gives_each_persons_answers(bench, layout, through_add):
    preset, name, content = EXPORTS[layout]
    if through_add:
        workspace = bench.catalog(CASES)
        (added,) = workspace.add(bench.write(name, content)).sources
        assert (added["kind"], added["settings"]["preset"]) == ("judgements", preset)
        assert added["settings"]["columns"] == {"expected.labels": "topics"}
    else:
        workspace = with_source(bench, preset, name, content)
    assert workspace.compile().warnings == []
    assert judged(workspace) == [
        (case_id, person, "expected.labels", sorted(labels))
        for case_id, said in ANSWERS.items()
        for person, labels in said.items()
    ]
    statuses = rows(workspace, "SELECT adjudication.status FROM cases ORDER BY case_id")
    assert statuses[:2] == [("double_labeled",), ("disputed",)]
    assert rows(workspace, "SELECT record_id, reason FROM skipped") == [("c", "not_submitted")]
    assert workspace.verify().passed


def test_label_studios_drafts_and_cancelled_annotations_are_skipped(bench):
    done = studio_annotation({"id": 4, "email": "kim@example.com"}, "tone", ["calm"])
    cancelled = studio_annotation(2, "tone", ["angry"], was_cancelled=True)
    draft = studio_annotation(3, "tone", ["sad"])
    tasks = [
        {"id": 1, "data": {"id": "a"}, "annotations": [cancelled, done], "drafts": [draft]},
        {"id": 2, "data": {"id": "gone"}, "annotations": []},
        {"id": 3, "data": {"id": "b"}, "annotations": "broken"},
    ]
    workspace = with_source(bench, "label-studio", "a.json", tasks)
    workspace.compile()
    assert judged(workspace) == [("a", "kim@example.com", "expected.class", "calm")]
    query = "SELECT read, accepted, rejected, skipped FROM ledger WHERE source = 'said'"
    assert rows(workspace, query) == [(5, 1, 1, 3)]


def test_add_takes_a_single_task_for_the_export_and_not_its_annotations(bench):
    task = studio_tasks()[0]
    task["annotations"] = [one | {"id": at} for at, one in enumerate(task["annotations"])]
    (added,) = bench.catalog(CASES).add(bench.write("a.json", json.dumps([task]))).sources
    assert (added["kind"], added["records"]) == ("judgements", 2)


def test_argillas_answers_of_one_user_are_one_judgement_if_submitted(bench):
    record = {
        "id": "a",
        "_server_id": "s",
        "why.responses": ["unsure"],
        "why.responses.users": ["u"],
    }
    record |= {
        "why.responses.status": ["submitted"],
        "label.responses": ["calm", "sad", "angry"],
        "label.responses.users": ["u", "v", "w"],
        "label.responses.status": ["submitted", "draft", "discarded"],
    }
    uneven = record | {"id": "b", "label.responses.users": ["u"]}
    workspace = with_source(bench, "argilla", "a.json", [record, uneven], 'columns.note = "why"')
    workspace.compile()
    assert judged(workspace) == [("a", "u", "expected.class", "calm")]
    assert rows(workspace, "SELECT note FROM judgements") == [("unsure",)]
    assert rows(workspace, "SELECT detail FROM skipped ORDER BY 1") == [
        ("the response is a draft",),
        ("the response was discarded",),
    ]
    assert rows(workspace, "SELECT row, reason FROM rejected") == [(2, "malformed_row")]


def test_responses_without_a_status_count_only_once_their_record_is_not_pending(bench):
    done, pending, _ = argilla_nested()
    records = [done | {"status": "completed"}, pending | {"status": "pending"}]
    workspace = with_source(bench, "argilla", "a.json", records)
    (warning,) = workspace.compile().warnings
    assert "flatten=True" in warning
    assert {case_id for case_id, *_ in judged(workspace)} == {"a"}


def test_a_column_that_may_be_the_tasks_own_label_is_not_chosen_in_silence(bench):
    content = "annotation_id,annotator,id,label,lead_time,text,tone\n1,1,a,old,2,x,calm\n"
    with pytest.raises(InputError, match='any of "label", "tone" could be'):
        with_source(bench, "label-studio", "a.csv", content).compile()
    settings = 'columns.expected.class = "tone"\nvalues.expected.class = { calm = "neutral" }'
    workspace = with_source(bench, "label-studio", "a.csv", content, settings)
    workspace.compile()
    assert judged(workspace) == [("a", "1", "expected.class", "neutral")]


def test_a_question_that_is_not_read_gets_a_warning(bench):
    annotation = studio_annotation(1, "labels", ["bug"])
    annotation["result"].append({"from_name": "stars", "value": {"rating": 4}})
    tasks = [{"id": 1, "data": {"id": "a"}, "annotations": [annotation]}]
    (warning,) = with_source(bench, "label-studio", "a.json", tasks).compile().warnings
    assert 'the answers to "stars" are not read' in warning


def test_another_kind_of_file_is_refused(bench):
    with pytest.raises(InputError, match="is not an export of Argilla"):
        with_source(bench, "argilla", "a.csv", "id,label\na,x\n").compile()


def test_broken_choices_are_not_taken_for_a_label(bench):
    first, *others = studio_rows()
    content = as_csv([first | {"topics": '{"choices": ["bug", '}, *others])
    workspace = with_source(bench, "label-studio", "a.csv", content)
    workspace.compile()
    assert rows(workspace, "SELECT row, reason FROM rejected") == [(2, "malformed_row")]
