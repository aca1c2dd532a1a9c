"""Blind sheets, and their way back."""

import shutil
import subprocess
import zipfile

import openpyxl
import pytest

from goldcase import ConfigError, InputError
from tests.authoring.support import answer, fill, raw_files, read_sheet, sheet_for
from tests.support import candidate, gold_case, jsonl, rows, standing


def open_case(case_id="c", **changes):
    return gold_case(case_id, **{"adjudication": {"owner": "team"}} | changes)


def judgements(workspace):
    workspace.compile()
    return rows(
        workspace, "SELECT case_id, standing, answers[-1].value FROM judgements ORDER BY file, 1"
    )


def test_a_sheet_is_the_same_whatever_the_gold_the_ranking_and_the_other_labels(bench):
    def sheet(target, order, name):
        scored = [
            candidate(ref) | {"name": ref * 2, "rrf_score": at, "hint": at}
            for at, ref in enumerate(order)
        ]
        cases = [open_case(candidate_snapshot=scored, gold_target=target, note=f"it is {target}")]
        bench.write("raw/said.jsonl", jsonl({"case_id": "c", "labeller": "z"} | answer(target)))
        workspace = bench.catalog(
            cases, '[sources.said]\nkind = "judgements"\npath = "raw/said.jsonl"'
        )
        path = sheet_for(workspace, name, hide="hint")
        (line,) = read_sheet(path)
        choices = next(openpyxl.load_workbook(path)["Choices"].values)
        return line | {"input_sha256": "", "labeller": ""}, choices

    line, choices = first = sheet("a", "abcdefgh", "x")
    assert first == sheet("h", "hgfedcba", "x") != sheet("a", "abcdefgh", "y")
    assert line["candidates"].split("\n") == [f"[{ref}] {ref * 2}" for ref in choices[:8]]
    assert choices[8:] == ("target_absent", "unresolved")
    assert (line["gold_target"], line["expected_action"], line["note"]) == (None, None, None)


def test_a_sheet_has_the_cases_that_await_its_labeller(bench):
    cases = [
        open_case("open"),
        open_case("mine"),
        gold_case("settled"),
        open_case("private", note="a@gullwing-maps.com"),
    ]
    workspace = bench.catalog([*cases, open_case("bare", without=["candidate_snapshot"])])
    workspace.label_import(fill(sheet_for(workspace, "x"), mine=answer()))
    again = workspace.label_sheet(labeller="X")
    assert (again.file, again.case_ids) == ("sheets/x-2.xlsx", ["open"])
    assert again.warnings == [
        'left out 1 case with personal data: "private"',
        'left out 1 case with no snapshot yet: "bare"',
    ]
    assert sorted(workspace.label_sheet(labeller="y").case_ids) == ["mine", "open"]
    assert len(workspace.label_sheet(labeller="y", settled=True).case_ids) == 3
    with pytest.raises(ConfigError, match="is disputed"):
        workspace.label_sheet(labeller="y", disputed=True)
    with pytest.raises(ConfigError, match="may have answers"):
        workspace.label_sheet(labeller="y", out=bench.root / again.file)


AWKWARD = {"007": "0042", "=1+1": "=A1", "-x": "@a, b", "1e3": "<r>a</r>"}


def awkward_sheet(bench, suffix):
    cases = [
        open_case(name, input_text=f"=HYPERLINK({name})", candidate_snapshot=[candidate(ref)])
        for name, ref in AWKWARD.items()
    ]
    workspace = bench.catalog(cases)
    path = sheet_for(workspace, "=who", out=bench.root / f"sheet{suffix}")
    if suffix == ".xlsx":
        with zipfile.ZipFile(path) as book:
            assert not any(b"<f>" in book.read(name) for name in book.namelist())
    else:
        assert not any(
            cell.startswith(("=", "-", "@")) for line in read_sheet(path) for cell in line.values()
        )
    typed = {name: answer(f"[{ref}]") for name, ref in AWKWARD.items()}
    if suffix == ".csv":
        fill(path, **typed, **{f"'{name}": cells for name, cells in typed.items()})
    else:  # which openpyxl would save with formulas, unless it is told that they are text
        book = openpyxl.load_workbook(fill(path, **typed))
        assert all(cell.data_type != "f" for line in book["Labels"] for cell in line)
    return workspace, path


def check_awkward(workspace, path):
    assert sorted(workspace.label_import(path).case_ids) == sorted(AWKWARD)
    workspace.compile()
    assert dict(rows(workspace, "SELECT case_id, gold_target FROM cases")) == AWKWARD
    assert rows(workspace, "SELECT DISTINCT labeller, standing FROM judgements") == [
        ("=who", "counted")
    ]


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_text_stays_text(bench, suffix):
    check_awkward(*awkward_sheet(bench, suffix))


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
@pytest.mark.parametrize(
    ("suffix", "saved_as"), [(".xlsx", "xlsx"), (".xlsx", "csv"), (".csv", "xlsx")]
)
def test_a_sheet_survives_libreoffice(bench, suffix, saved_as):
    workspace, path = awkward_sheet(bench, suffix)
    profile = f"-env:UserInstallation={(bench.root / 'profile').as_uri()}"
    command = [
        "soffice",
        profile,
        "--headless",
        "--convert-to",
        saved_as,
        "--outdir",
        "saved",
        path,
    ]
    subprocess.run(command, cwd=bench.root, check=True, capture_output=True, timeout=120)
    saved = bench.root / f"saved/sheet.{saved_as}"
    if suffix == saved.suffix:
        assert openpyxl.load_workbook(saved)["Labels"].data_validations.count >= 2
    check_awkward(workspace, saved)


def test_importing_adds_only_what_is_new_and_an_old_sheet_undoes_nothing(bench):
    workspace = bench.catalog([open_case("c"), open_case("d")])
    path = fill(sheet_for(workspace, "x", out=bench.root / "x.csv"), c=answer())
    old = shutil.copy(path, bench.root / "old.csv")
    assert workspace.label_import(path).case_ids == ["c"]
    files, config = raw_files(workspace), (bench.root / "goldcase.toml").read_text()
    assert workspace.label_import(path).file is None
    assert raw_files(workspace) == files
    assert workspace.label_import(fill(path, d=answer())).case_ids == ["d"]
    corrected = workspace.label_import(fill(path, c=answer("b"), d=answer("", "")))
    assert corrected.case_ids == ["c"]
    assert 'replaces what "x" said of "c"' in corrected.warnings[0]
    assert "withdraws nothing" in corrected.warnings[1]
    assert workspace.label_import(old).file is None
    assert judgements(workspace) == [
        ("c", "replaced", '"a"'),
        ("d", "counted", '"a"'),
        ("c", "counted", '"b"'),
    ]
    assert files.items() <= raw_files(workspace).items()
    assert (bench.root / "goldcase.toml").read_text() == config


def test_bad_cells_are_all_named_and_nothing_is_imported(bench):
    cells = {
        "a": answer(),
        "b": answer("z"),
        "c": answer(action="wave"),
        "d": answer("target_absent"),
        "e": answer(case_id="nope"),
        "f": answer(input_sha256="12"),
        "g": answer(role="adjudicator"),
        "h": answer(labeller="??"),
    }
    workspace = bench.catalog(list(map(open_case, cells)))
    path = fill(sheet_for(workspace, "x"), **cells)
    row = {line["case_id"]: at for at, line in enumerate(read_sheet(path), 2)}
    with pytest.raises(InputError, match="7 bad cells") as caught:
        workspace.label_import(path)
    named = {line.split()[0] for line in caught.value.args[1].split("\n")[:-1]}
    letters = {"b": "D", "c": "E", "d": "E", "nope": "A", "f": "I", "g": "F", "h": "G"}
    assert named == {f"{letter}{row[name]}" for name, letter in letters.items()}
    assert list(raw_files(workspace)) == [bench.root / "raw/cases.jsonl"]


def test_a_sheet_of_an_older_input_is_stale_and_a_models_is_marked(bench):
    path = fill(sheet_for(bench.catalog([open_case()]), "x"), c=answer("b"))
    workspace = bench.catalog([open_case(input_text="changed")])
    assert "kept as stale" in workspace.label_import(path, model=True).warnings[0]
    assert standing(workspace)[1] == ["model_labelled", "not_double_labeled", "stale_labels"]


def test_the_other_lanes_gold(bench):
    cases = [
        open_case("role", claim_scope="current_role"),
        open_case("writes", claim_scope="mutation_safety"),
        open_case("tags", lanes=["labels"], expected={"labels": ["joy"]}),
    ]
    workspace = bench.catalog(cases)
    typed = {
        "role": {"expected.current_role.company": "青岚", "expected.current_role.title": "CTO"},
        "writes": {"expected.writes": "(none)"},
        "tags": {"expected.labels": "joy，fear"},
    }
    path = fill(sheet_for(workspace, "x"), role={"expected.current_role.company": "青岚"})
    with pytest.raises(InputError, match=r"current_role.title\): it is empty"):
        workspace.label_import(path)
    assert workspace.label_import(fill(path, **typed)).warnings == []
    workspace.compile()
    assert workspace.cases()["expected"].to_list() == [
        '{"current_role":{"company":"青岚","title":"CTO"}}',
        '{"writes":[]}',
        '{"labels":["fear","joy"]}',
    ]


@pytest.mark.parametrize("path", ["raw/judgements/*", "raw/judgements/2026.jsonl"])
def test_a_source_with_a_mapping_of_its_own_is_left_alone(bench, path):
    bench.write("raw/judgements/2026.jsonl", jsonl({"item": "c", "labeller": "y"} | answer()))
    own = f'[sources.judgements]\nkind = "judgements"\npath = "{path}"\ncolumns.case_id = "item"'
    workspace = bench.catalog([open_case()], own)
    workspace.label_import(fill(sheet_for(workspace, "x"), c=answer()))
    assert standing(workspace) == ("gate", [])
    assert [entry["read"] for entry in workspace.status().ledger] == [1, 1, 1]
