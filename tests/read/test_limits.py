"""Each file past a limit is refused, by a process with too little memory to unpack it."""

import gzip
import io
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

from goldcase import InputError
from goldcase.core import limits
from tests.read.support import reader, table
from tests.support import INSIDE, fates, workbook

# The kernel's own account of the peak, since the address space that polars needs varies by machine.
MEASURED = """
import resource, subprocess, sys
code = subprocess.run([sys.executable, "-m", "goldcase", *sys.argv[1:]]).returncode
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(code, peak if sys.platform == "darwin" else peak * 1024)
"""
ROW = f"a,{INSIDE}\n".encode()


def packed(head, piece, mebibytes):
    return gzip.compress(head) + gzip.compress(piece * (limits.MIB // len(piece))) * mebibytes


def laughs():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    return "\n".join(["l0: &l0 lol", *levels, "cases: [{id: a, x: *l11}]"])


def far_cell():
    return workbook([["id", "ts"]], change=lambda book: book.active.cell(1_048_576, 16_384, "x"))


def rebuilt(**members):
    original, out = io.BytesIO(), io.BytesIO()
    with xlsxwriter.Workbook(original) as book:
        book.add_worksheet().write(0, 0, "id")
    with (
        zipfile.ZipFile(original) as plain,
        zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in plain.namelist():
            with archive.open(name, "w") as stream:
                stream.writelines(members.get(name.rpartition("/")[2][:-4], [plain.read(name)]))
    return out.getvalue()


def one_string_everywhere():
    cells = (b'<row r="%d"><c r="A%d" t="s"><v>0</v></c></row>' % (n, n) for n in range(1, 9_000))
    return rebuilt(
        sharedStrings=[b"<sst><si><t>", b"x" * limits.MIB, b"</t></si></sst>"],
        sheet1=[b"<worksheet><sheetData>", *cells, b"</sheetData></worksheet>"],
    )


PAST_A_LIMIT = {
    "rows.csv.gz": (lambda: packed(b"id,ts\n", ROW, 4_000), "unpacks to over the limit"),
    "line.csv.gz": (lambda: packed(b"id,ts\n", b"x", 200), ":2 is longer than the limit"),
    "line.jsonl.gz": (lambda: packed(b'{"id": "', b"x", 200), ":1 is longer than the limit"),
    "record.json.gz": (lambda: packed(b'[{"id": "', b"x", 200), "32 MiB a record"),
    "line.md.gz": (lambda: packed(b"id|ts\n-|-\n", b"x", 40), ":3 is longer than the limit"),
    "wide.csv": (lambda: "id,ts" + ",x" * 3_000_000, "over the limit of 20,000 columns"),
    "deep.json": (lambda: "[" * 2_000_000, "past the limit of 1,000 levels"),
    "deep.yaml": (lambda: "[" * 2_000_000, "deeper than the limit of 100 levels"),
    "laughs.yaml": (laughs, "aliases that expand past the limit"),
    "far.xlsx": (far_cell, "over the limit of 25,000,000 cells"),
    "padded.xlsx": (lambda: rebuilt(sheet1=[b" " * limits.MIB] * 300), "unpacks to over the limit"),
    "string.xlsx": (one_string_everywhere, "unpacks to over the limit"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_within_a_memory_cap(bench, name):
    content, message = PAST_A_LIMIT[name]
    bench.export({name: content()})
    command = [sys.executable, "-c", MEASURED, "-C", bench.root, "compile"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    code, peak = map(int, result.stdout.split())
    assert (code, f"raw/{name}" in result.stderr, message in result.stderr) == (2, True, True)
    assert peak < 600 * limits.MIB


@pytest.mark.parametrize("name", ["a.yaml", "a.yaml.gz", "a.md.gz"])
def test_a_document_past_its_limit_is_refused_packed_or_not(bench, monkeypatch, name):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 1_000)
    content = b"[" + b" " * 2_000 + b"]"
    with pytest.raises(InputError, match="over the limit"):
        reader(bench, name, gzip.compress(content) if name.endswith("gz") else content)


def test_a_line_nested_too_deeply_costs_only_itself(bench):
    deep = f'{{"id": "b", "ts": "{INSIDE}", "x": {"[" * 500_000}{"]" * 500_000}}}'
    lines = f'{{"id": "a", "ts": "{INSIDE}"}}\n{deep}\n'
    assert fates(bench.export({"a.jsonl": lines})) == {1: "accepted", 2: "malformed_row"}


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv.gz", b"id\na\n"), ("a.JSONL.GZ", b'\n{"id": "a"}'), ("a.yml.gz", b"\n- id: a")],
)
def test_gzip_is_known_by_its_content(bench, name, content):
    assert table(reader(bench, name, gzip.compress(content)), "id") == [(2, "a")]
    assert table(reader(bench, name, content), "id") == [(2, "a")]
    with pytest.raises(InputError, match="the gzip data is cut off"):
        reader(bench, name, gzip.compress(content)[:-5])


def test_a_packed_bundle_is_judged_unpacked(bench):
    bundles = {
        "a": gzip.compress(b"{}"),
        "b": packed(b"[", b" ", 33),
        "c": gzip.compress(b"{}")[:-9],
    }
    for name, content in bundles.items():
        bench.write(f"bundles/{name}.json.gz", content)
    content = "id,ts\n" + "".join(f"{name},{INSIDE}\n" for name in bundles)
    workspace = bench.export(content, 'bundles.path = "bundles/{task_id}.json.gz"')
    workspace.compile()
    found = workspace.sql("SELECT bundle_status FROM population ORDER BY row").to_series()
    assert found.to_list() == ["readable", "too_large", "truncated"]
