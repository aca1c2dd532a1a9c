"""Fill in sheets as a labeller would."""

import csv

import openpyxl


def read_sheet(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as stream:
            return list(csv.DictReader(stream))
    header, *lines = openpyxl.load_workbook(path)["Labels"].values
    return [dict(zip(header, line, strict=True)) for line in lines]


def fill(path, **by_case):
    """Each keyword is a case's id as the sheet shows it, and its cells by column."""
    lines = read_sheet(path)
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8-sig", newline="") as stream:
            writer = csv.DictWriter(stream, list(lines[0]))
            writer.writeheader()
            writer.writerows(line | by_case.get(line["case_id"], {}) for line in lines)
        return path
    book = openpyxl.load_workbook(path)
    for row, line in enumerate(lines, 2):
        for column, value in by_case.get(line["case_id"], {}).items():
            book["Labels"].cell(row, list(line).index(column) + 1).value = value
    book.save(path)
    return path


def sheet_for(workspace, labeller, *case_ids, **options):
    return workspace.path / workspace.label_sheet(*case_ids, labeller=labeller, **options).file


def answer(target="a", action="confirm", **more):
    return {"gold_target": target, "expected_action": action} | more


def raw_files(workspace):
    files = filter(lambda path: path.is_file(), (workspace.path / "raw").rglob("*"))
    return {path: path.read_bytes() for path in files}
