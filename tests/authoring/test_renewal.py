"""Sheets for roles that expire, for long inputs, and for gold that names candidates."""

import pytest

from goldcase import ConfigError, InputError
from tests.authoring.support import fill, read_sheet, sheet_for
from tests.support import gold_case, jsonl, rows, standing

OLD = {"company": "Larch", "title": "CTO"}


def role_cells(company):
    return {"expected.current_role.company": company, "expected.current_role.title": "CTO"}


@pytest.mark.parametrize("company", ["Larch", "Rowan"])
def test_a_new_valid_until_needs_new_judgements(bench, company):
    said = ({"case_id": "c", "labeller": who, "expected": {"current_role": OLD}} for who in "xy")
    bench.write("raw/said.jsonl", jsonl(*said))
    case = gold_case(lanes=["temporal"], valid_until="2026-08-20")
    workspace = bench.catalog(
        [case], '[sources.said]\nkind = "judgements"\npath = "raw/said.jsonl"'
    )
    early = fill(sheet_for(workspace, "z", "c"), c=role_cells("Larch"))
    assert standing(workspace, lane="temporal") == ("blocked", ["expired"])
    assert workspace.next().steps[0]["fixes"][0].startswith("goldcase edit ID...")
    with pytest.raises(ConfigError, match="a valid_until that has passed"):
        workspace.label_sheet("c", labeller="x")

    stub = bench.root / workspace.edit("c").file
    assert "current_role" not in stub.read_text()
    stub.write_text(stub.read_text().replace("  valid_until:", "  valid_until: 2031-01-01"))
    assert "kept as stale" in workspace.label_import(early).warnings[0]
    assert standing(workspace, lane="temporal") == (
        "shadow",
        ["not_double_labeled", "stale_labels"],
    )
    assert "goldcase label sheet" in workspace.next().steps[0]["fixes"][0]

    for who in "xy":
        workspace.label_import(fill(sheet_for(workspace, who), c=role_cells(company)))
    assert standing(workspace, lane="temporal") == ("gate", [])
    assert rows(workspace, "SELECT expected ->> '$.current_role.company' FROM cases") == [
        (company,)
    ]


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_a_sheet_has_the_whole_of_a_long_input_and_says_so(bench, suffix):
    text = "".join(f"w{number}🙂" for number in range(9_000))
    workspace = bench.catalog([gold_case(input_text=text, without=["input_clues"])])
    written = workspace.label_sheet("c", labeller="x", out=bench.root / f"x.{suffix}")
    (row,) = read_sheet(bench.root / written.file)
    cells = [
        cell for column, cell in row.items() if column.startswith("input ") or column == "input"
    ]
    assert "".join(cells) == text
    assert max(len(cell.encode("utf-16-le")) for cell in cells) <= 2 * 32_767
    assert "too long for one cell" in written.warnings[0]
    assert len(written.warnings) == (2 if suffix == "xlsx" else 1)


@pytest.mark.parametrize(
    ("lane", "field"), [("sets", "expected.direct"), ("replay", "expected.used")]
)
def test_import_refuses_a_ref_that_the_case_lacks(bench, lane, field):
    workspace = bench.catalog([gold_case(lanes=[lane])])
    sheet = sheet_for(workspace, "x")
    with pytest.raises(InputError, match='"candidates 2" is not one of "a", "b"'):
        workspace.label_import(fill(sheet, c={field: "a, candidates 2"}))
    written = workspace.label_import(fill(sheet, c={field: "A, [b]"}))
    assert '["a", "b"]' in (bench.root / written.file).read_text()
