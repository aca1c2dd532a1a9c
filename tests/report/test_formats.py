import csv
import io
import json
from decimal import Decimal
from html import escape

from markdown_it import MarkdownIt

from goldcase.core.data_formats import as_csv, as_json
from goldcase.report.layout import Table, as_markdown, as_text


def test_users_text_stays_text_in_markdown():
    cells = ["a|b", "<script>x</script>", "[x](y) ![z](w)", "*a* _b_ `c` a_b ~~d~~", "\\|", "&amp;"]
    page = as_markdown([Table(["x"], [[cell] for cell in cells])])
    html = MarkdownIt().enable(["table", "strikethrough"]).render(page)
    assert [line for line in html.splitlines() if "<td" in line] == [
        f"<td>{escape(cell)}</td>" for cell in cells
    ]


def test_a_terminal_table_aligns_chinese_and_disarms_control_characters():
    table = Table(["name", "n"], [["沈砚秋", "1"], ["\x1b[2J", "20"]])
    assert as_text([table]).splitlines() == ["name      n", "沈砚秋    1", "\\x1b[2J  20"]


def test_csv_cells_never_become_formulas():
    cells = ["=1+1", "@x", "-2+3", "-2.5", -7, "a\rb,\n", None]
    parsed = list(csv.reader(io.StringIO(as_csv(["=h"], [cells]), newline="")))
    assert parsed == [["'=h"], ["'=1+1", "'@x", "'-2+3", "-2.5", "-7", "a\rb,\n", ""]]


def test_json_is_valid_and_rounds_nothing():
    numbers = [Decimal(10**30), Decimal("1.5"), Decimal("0.12345678901234567890123"), float("nan")]
    assert json.loads(as_json(numbers)) == [10**30, 1.5, "0.12345678901234567890123", "NaN"]
