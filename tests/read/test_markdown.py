import pytest

from goldcase import InputError
from tests.read.support import reader, table

HEAD = "| id | text |\n|---|---|\n"


def test_tables_under_headings_are_numbered_by_line(bench):
    content = f"# One\n\n{HEAD}| a | x |\n\n## Two\n\ntext | ID\n-|-\ny | b\n"
    content += f"\n```\n{HEAD}| no | no |\n```\n"
    assert table(reader(bench, "a.md", content), "id", "text") == [(5, "a", "x"), (11, "b", "y")]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("**bold** and `code`", "bold and code"),
        ("[沈砚秋](https://example.com)", "沈砚秋"),
        (r"a \| b", "a | b"),
        ("138****1234 和 139****5678", "138****1234 和 139****5678"),
        ("**找**张*伟和李*明", "找张*伟和李*明"),
        ("2*3*4 or x**2+y**2, `a*b*c`, __init__", "2*3*4 or x**2+y**2, a*b*c, __init__"),
        ("one<br>two", "one\ntwo"),
        ("snake_case_name <tag> R&D", "snake_case_name <tag> R&D"),
        (r'[{"a": "*x* \"y\""}]', r'[{"a": "*x* \"y\""}]'),
    ],
)
def test_a_cell_is_the_text_that_a_reader_sees(bench, cell, text):
    assert table(reader(bench, "a.md", f"{HEAD}| a | {cell} |\n"), "text") == [(3, text)]


def test_a_short_row_is_padded_and_a_long_one_is_malformed(bench):
    found = table(reader(bench, "a.md", f"{HEAD}| a |\n| b | x | y |\n| | |\n"), "id", "text")
    assert found == [(3, "a", None), (4, "malformed")]


def test_rows_after_a_blank_line_are_not_lost_but_commented_ones_are_no_records(bench):
    content = f"{HEAD}| a | x |\n\n| b | y |\n<!--\n| no | no |\n-->\n| c | z |\n"
    assert table(reader(bench, "a.md", content), "id") == [(3, "a"), (5, "b"), (9, "c")]


def test_a_table_without_the_id_is_left_out_with_a_warning(bench):
    opened = reader(bench, "a.md", f"| word | meaning |\n|-|-|\n| x | y |\n\n{HEAD}| a | x |\n")
    assert table(opened, "id") == [(7, "a")]
    assert opened.warnings[0].startswith("a.md:1: this table was not read")


@pytest.mark.parametrize("gap", ["", "\n"])
@pytest.mark.parametrize("rule", ["|---|---|\n", "|---|\n"])
def test_a_second_header_that_github_misses_still_names_its_own_columns(bench, gap, rule):
    content = f"{HEAD}| a | x |\n|---|---|\n| b | y |\n{gap}| text | id |\n{rule}| z | c |\n"
    found = table(reader(bench, "a.md", content), "id", "text")
    assert [row[1:] for row in found] == [("a", "x"), ("b", "y"), ("c", "z")]


def test_a_first_table_without_its_rule_is_not_lost(bench):
    content = f"| id | text |\n| a | x |\n\n{HEAD}| b | y |\n"
    assert table(reader(bench, "a.md", content), "id") == [(2, "a"), (6, "b")]


def test_marks_that_may_mean_two_things_get_a_warning(bench):
    content = (
        f"{HEAD}| a | **张**和**李** |\n| b | 找张**和李**的电话 |\n| ~~c~~ | x |\n| ~~d~~ | x |\n"
    )
    bold, struck = reader(bench, "a.md", content).warnings
    assert bold.startswith("a.md:4: ** inside a word was read as bold")
    assert struck.startswith("a.md:5 (and 1 more row): a struck-out cell")


def test_a_file_without_a_table_is_refused(bench):
    with pytest.raises(InputError, match="has no Markdown table"):
        reader(bench, "a.md", "| id | text |\n| a | b |\n")
