"""Markdown may give each case a heading or a list item, and a record carries its context."""

import json

import pytest

from goldcase import InputError
from tests.read.support import reader, table
from tests.support import fates, rows

CASES = [{"id": "C1", "q": "Who is she?"}, {"id": "C2", "q": "她是谁"}]
STYLES = {
    "bullets": "## One\n- id: {id}\n- q: {q}\n",
    "bold": "## One\n\n* **id:** `{id}`\n* **q**: {q}\n",
    "full width": "## One\n1. id：{id}\n2. **q：**{q}\n",
    "lines": "## One\n\nid: {id}\nq: {q}\n",
    "dividers": "id: {id}\nq: {q}\n---\n",
    "one line": "## One\n**id:** {id} **q:** {q}\n",
    "sideways table": "## One\n|Field|Value|\n|-|-|\n|id|{id}|\n|q|{q}|\n",
    "json": '## One\n```json\n{{"id": "{id}",\n "q": "{q}",}}\n```\n',
    "yaml": "## One\n```yaml\nid: {id}\nq: {q}\n```\n",
    "bullet and block": "## One\n- id: {id}\n\n```yml\nq: {q}\n```\n",
    "items": "- id: {id}\n  q: {q}\n",
    "nested items": "- id: {id}\n  - q: {q}\n",
    "bullets in a row": "- id: {id}\n- q: {q}\n",
    "subheadings": "## {id}\n- id: {id}\n### q\n\n{q}\n",
    "labelled items": "- {id}\n  - id: {id}\n  - q: {q}\n",
}


def values(opened):
    return [record.values for record in opened.records()]


@pytest.mark.parametrize("style", STYLES)
def test_every_style_gives_the_same_records(bench, style):
    content = "---\ntitle: Cases\n---\n# Cases\n\nThese are invented.\n\n"
    content += "\n".join(STYLES[style].format(**case) for case in CASES)
    opened = reader(bench, "a.md", content)
    assert values(opened) == CASES
    assert [row[1:] for row in table(opened, "id", "q")] == [tuple(case.values()) for case in CASES]
    assert opened.warnings == []


def test_a_fenced_list_holds_a_record_an_item(bench):
    content = f"# Cases\n```json\n{json.dumps(CASES, indent=1)}\n```\n"
    assert table(reader(bench, "a.md", content), "id") == [(4, "C1"), (8, "C2")]


def test_values_may_run_on_or_be_nested(bench):
    content = """## A
- id: a
- q: first line
  Assistant: second line
- url: https://example.com/a_b_c
- clues:
  - name: 沈砚秋
  - at: 10:30
- labels:
  - x
  - y
- snapshot:
  - candidate_ref: c1
    retrieved_at: 2026-08-10
- cell: [{"k": "*v*"}]

Expected:

```json
{"n": 1.10}
```
"""
    assert values(reader(bench, "a.md", content)) == [
        {
            "id": "a",
            "q": "first line\nAssistant: second line",
            "url": "https://example.com/a_b_c",
            "clues": {"name": "沈砚秋", "at": "10:30"},
            "labels": ["x", "y"],
            "snapshot": [{"candidate_ref": "c1", "retrieved_at": "2026-08-10"}],
            "cell": '[{"k": "*v*"}]',
            "Expected": {"n": 1.1},
        }
    ]


def test_a_broken_block_or_a_repeated_key_costs_only_its_case(bench):
    content = '## A\n```json\n{"id": "a\n```\n## B\n- id: b\n- q: 1\n- q: 2\n## C\n- id: c\n'
    faults = [(record.row, record.fault) for record in reader(bench, "a.md", content).records()]
    assert faults == [
        (1, "in the block at line 2, the JSON is cut off"),
        (5, 'it has the key "q" twice'),
        (9, None),
    ]


def test_a_heading_is_the_id_of_a_case_that_has_no_other(bench):
    content = (
        "# Cases\n- author: the team\n\n## R1\nA common name.\n\n- input_text: Who?\n"
        "## R2\n- case_id: own\n- input_text: Why?\n## Plans\n- next: more\n"
    )
    workspace = bench.catalog(content, name="a.md")
    (warning,) = workspace.compile().warnings
    assert warning.startswith("raw/a.md:11: this section was taken for a note")
    assert rows(workspace, "SELECT case_id, row, input_text, extra FROM cases ORDER BY row") == [
        ("R1", 4, "Who?", '{"text":"A common name."}'),
        ("own", 8, "Why?", '{"heading":"R2"}'),
    ]


def test_a_value_may_have_paragraphs_and_lines_with_colons(bench):
    content = "## A\n**q:** Reply to:\nSubject: late\n\nThanks\n\n**id:** a\n\nA remark.\n"
    (record,) = reader(bench, "a.md", content).records()
    assert record.values == {"q": "Reply to:\nSubject: late\n\nThanks", "id": "a"}
    assert record.context["text"] == "A remark."


def test_a_section_with_only_prose_is_a_case_if_it_is_labelled_as_one_and_else_is_named(bench):
    content = "## TC-1\n- q: a\n## TC-2\nTo do.\n## Aside\nHm.\n## TC-3\n- q: b\n## End\nBye.\n"
    opened = reader(bench, "a.md", content)
    assert [record.title for record in opened.records()] == ["TC-1", "TC-2", "TC-3"]
    assert [warning[:21] for warning in opened.warnings] == ["a.md:5: this section "]


@pytest.mark.parametrize(
    "content",
    [
        '## A\n- [ ] Where is it?\n- Error: no card\n## B\n1. "Thanks" → no_search\n',
        "1. Where is it?\n2. “Error: no card”\n3. Thanks\n   - expected: no_search\n",
    ],
)
def test_each_item_of_a_plain_list_is_a_case(bench, content):
    found = [(record.title, record.values) for record in reader(bench, "a.md", content).records()]
    assert found == [
        ("Where is it?", {}),
        ("Error: no card", {}),
        ("Thanks", {"expected": "no_search"}),
    ]


def test_the_parts_of_a_heading_can_be_mapped(bench):
    content = (
        "## Routing\n### C1: Who?\n- a: 1\n### 用例2、谁？\n- a: 2\n### Case 3 - Why?\n- a: 3\n"
    )
    settings = (
        'columns = { case_id = "heading.id", input_text = "heading.title", '
        'claim_scope = "heading.parent" }'
    )
    workspace = bench.catalog(content, settings, "a.md")
    workspace.compile()
    assert rows(workspace, "SELECT case_id, input_text, claim_scope FROM cases ORDER BY row") == [
        ("C1", "Who?", "routing"),
        ("用例2", "谁？", "routing"),
        ("Case 3", "Why?", "routing"),
    ]


TABLES = (
    "## Routing\n|case_id|source|\n|-|-|\n|a|[talk](https://example.com/t)|\n|same||\n\n"
    "## Identity\n|case_id|source|\n|-|-|\n|b||\n|same||\n"
)


def test_a_tables_heading_and_links_are_kept_and_can_be_mapped(bench):
    workspace = bench.catalog(TABLES, name="a.md")
    workspace.compile()
    extra = dict(rows(workspace, "SELECT case_id, extra FROM cases"))
    assert json.loads(extra["a"]) == {
        "heading": "Routing",
        "source": "talk",
        "source.link": "https://example.com/t",
    }
    assert rows(workspace, "SELECT record_id, reason FROM skipped") == [("same", "duplicate")]
    bench.catalog(TABLES, 'columns = { claim_scope = "heading", note = "source.link" }', "a.md")
    workspace.compile()
    assert rows(workspace, "SELECT case_id, claim_scope, note FROM cases ORDER BY row") == [
        ("a", "routing", "https://example.com/t"),
        ("b", "identity", None),
    ]


def test_an_export_may_be_in_sections_or_keep_its_heading(bench):
    files = {"a.md": "## x\n- ts: 2026-08-10\n## y\n- ts: 2026-06-10\n"}
    workspace = bench.export(files, columns='task_id = "heading", created_at = "ts"')
    assert fates(workspace, "id") == {"x": "accepted", "y": "before_window"}
    workspace = bench.export({"a.md": "# Web\nid|ts\n-|-\na|2026-08-10\n"}, 'strata = "heading"')
    workspace.compile()
    assert rows(workspace, "SELECT heading FROM population") == [("Web",)]


def test_a_table_of_key_and_value_stays_a_table_if_its_key_is_the_id(bench):
    opened = reader(bench, "a.md", "|Key|Value|\n|-|-|\n|a|x|\n", keys=["Key"])
    assert values(opened) == [{"Key": "a", "Value": "x"}]


def test_a_legend_beside_a_table_is_no_case(bench):
    content = "## Columns\n- id: a name for the case\n\n## Cases\n|id|q|\n|-|-|\n|a|x|\n"
    assert table(reader(bench, "a.md", content), "id") == [(7, "a")]


def test_notes_above_a_table_do_not_hide_that_its_id_is_not_mapped(bench):
    workspace = bench.catalog("## About\n- author: us\n\n|id|q|\n|-|-|\n|a|x|\n", name="a.md")
    with pytest.raises(InputError, match=r'columns\.case_id = "id"'):
        workspace.compile()


@pytest.mark.parametrize(
    "content",
    [
        "｜id｜q｜\n｜－－｜：－｜\n｜a｜x｜\n｜**合计**｜1｜\n",
        "|id|q|\n|-|-|\n|a｜x|\n",
    ],
)
def test_full_width_bars(bench, content):
    assert values(reader(bench, "a.md", content)) == [{"id": "a", "q": "x"}]
    assert values(reader(bench, "a.md", "|id|q|\n|-|-|\n|a|x｜y|\n")) == [{"id": "a", "q": "x｜y"}]
