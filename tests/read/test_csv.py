import csv
import gzip
import io
import random

import pytest

from goldcase import InputError
from goldcase.core import limits
from goldcase.read import text
from goldcase.read.csv import dialect
from tests.read.support import reader, table

CLEAN = "id,name\n0420,沈砚秋\nNA,None\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("id,name", " ID ,Ｎame"),
        gzip.compress(CLEAN.encode("utf-16"), mtime=0),
        CLEAN.replace(",", "，"),
        CLEAN + "\n,\n  \n",
        CLEAN + "\ufeffid,name\n",
        '"id","name"\n"0420","沈砚秋"\n"NA","None"\n',
        'id, name\n0420, "沈砚秋"\nNA, "None"\n',
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(bench, saved):
    found = table(reader(bench, "a.csv", saved), "id", "name")
    assert found == [(2, "0420", "沈砚秋"), (3, "NA", "None")]


@pytest.mark.parametrize("top", ["sep=;\n\n", '\ufeff"sep=;"\r\n\r\n', "Tasks, August\n;\n"])
def test_lines_above_the_header_are_not_records_but_count_as_lines(bench, top):
    assert table(reader(bench, "a.csv", top + "id;n\na,b;1\n"), "id") == [(4, "a,b")]


def test_data_above_the_header_is_warned_of_and_header_row_settles_it(bench):
    content = "a,1\nid,n\nb,2\n"
    assert "a.csv:1 looks like data" in reader(bench, "a.csv", content).warnings[0]
    assert reader(bench, "a.csv", content, header_row=2).warnings == []


def test_a_row_is_numbered_by_its_first_line(bench):
    found = table(reader(bench, "a.csv", 'id,n\na,"1\n\n2"\n\nb,"x ""y"""\n'), "id", "n")
    assert found == [(2, "a", "1\n\n2"), (6, "b", 'x "y"')]


@pytest.mark.parametrize("bad", ["b", "b,1,2,3", 'b,1,"open', 'b,"{""k"":""cut,2', b"b,\xff,2"])
def test_a_bad_line_costs_only_itself(bench, bad):
    bad = bad if isinstance(bad, bytes) else bad.encode()
    content = "id,x,y\na,一,2\n".encode() + bad + '\nc,二,2\nd,"1,\n5",2\ne,1,2\n'.encode()
    found = table(reader(bench, "a.csv", content), "id")
    assert found == [(2, "a"), (3, "malformed"), (4, "c"), (5, "d"), (7, "e")]


def test_a_ragged_record_of_several_lines_is_one_record(bench):
    found = table(reader(bench, "a.csv", 'id,x,y\na,"1\n2"\nb,1,2\n'), "id")
    assert found == [(2, "malformed"), (4, "b")]


def test_quotes_that_quote_nothing_stay_as_typed(bench):
    found = table(reader(bench, "a.tsv", 'id\tn\na\t5" disk\nb\t"Big" Joe\nc\tx\n'), "n")
    assert found == [(2, '5" disk'), (3, '"Big" Joe'), (4, "x")]


def test_a_file_cut_inside_a_character_loses_only_its_last_row(bench):
    found = table(reader(bench, "a.csv", "id,n\na,x\nb,秋".encode()[:-1]), "id")
    assert found == [(2, "a"), (3, "malformed")]


def test_data_that_starts_like_a_compressed_stream_is_text(bench):
    assert table(reader(bench, "a.csv", "id,n\nx^1,2\n"), "id") == [(2, "x^1")]


def test_a_login_page_saved_as_an_export_is_refused(bench):
    with pytest.raises(InputError, match="is a web page"):
        reader(bench, "a.csv", "\n<!DOCTYPE html><html><body>Sign in</body></html>")


@pytest.mark.parametrize(
    "totals",
    [
        "Total,,12.5",
        "合计,,3",
        '"Grand Total:",-,"1,234"',
        "共 2 条",
        ",,总计",
        "TOTAL,2",
        "Sum,,5%",
    ],
)
def test_a_totals_row_is_no_record_but_is_named(bench, totals):
    opened = reader(bench, "a.csv", f"id,ts,n\na,1,2\n{totals}\n", keys=("id", "ts"))
    assert table(opened, "id") == [(2, "a")]
    assert opened.warnings == ["a.csv:3 is a totals row, no record"]


@pytest.mark.parametrize(
    "row", ["Total,1786320000,1", "total,,what is it?", "Totally,,1", "共同,,1"]
)
def test_a_record_that_only_begins_like_totals_is_kept(bench, row):
    opened = reader(bench, "a.csv", f"id,ts,n\n{row}\n", keys=("id", "ts"))
    assert table(opened, "id") == [(2, row.split(",")[0])]


def test_full_width_commas_are_the_delimiter_only_if_the_header_has_them(bench):
    wide = reader(bench, "a.csv", 'id，n\na，1,5\nb，"好，行"\n')
    assert table(wide, "id", "n") == [(2, "a", "1,5"), (3, "b", "好，行")]
    assert table(reader(bench, "a.csv", "id\n好，行\n"), "id") == [(2, "好，行")]


def test_the_header_is_found_below_export_details_without_a_known_name(bench):
    content = "Exported by,ops\n\na,b,c,d,e\n1,2,3,4,5\n6,7,8,9,0\n"
    assert reader(bench, "a.csv", content).headers == [list("abcde")]


def test_a_table_as_wide_as_a_sheet(bench):
    content = "".join(",".join(f"{prefix}{n}" for n in range(6_000)) + "\n" for prefix in "cv")
    assert table(reader(bench, "a.csv", content, keys=["c0"]), "c5999") == [(2, "v5999")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b",,\n", "is empty"),
        (b"PK\x03\x04....", "Excel workbook"),
        (b"\x1f\x8b\x08", "gzip"),
        (bytes(100), "zero bytes"),
        ("id,n,id\n1,2,3\n", 'columns 1 and 3 are each named "id"'),
        ("Id,n,ID\n1,2,3\n", "columns 1 and 3"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(bench, content, message):
    with pytest.raises(InputError, match=message):
        table(reader(bench, "a.csv", content), "id")


def test_a_line_past_the_limit_is_refused(bench, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 1_000)
    monkeypatch.setattr(limits, "RECORD_BYTES", 5_000)
    with pytest.raises(InputError, match=r"a\.csv:3 is longer than the limit"):
        table(reader(bench, "a.csv", "id\na\n" + "x" * 20_000), "id")


def test_a_dotted_path_reads_json_in_a_cell_but_a_column_of_that_name_wins(bench):
    content = 'id,meta,meta.b\n1,"{""a"": {""x"": 7}, ""b"": 1}",own\n'
    assert table(reader(bench, "a.csv", content), "meta.a.x", "meta.b") == [(2, "7", "own")]


def test_clean_rows_never_reach_the_python_scanner(bench, monkeypatch):
    opened = reader(bench, "a.csv", "id,n\n" + 'a,"x,\n""y"""\n\nb,z\n' * 200)
    monkeypatch.delattr(dialect.Dialect, "scan")
    assert len(table(opened, "id", "n")) == 400


@pytest.mark.parametrize("seed", range(25))
def test_agrees_with_pythons_csv_wherever_the_chunks_are_cut(bench, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(text, "CHUNK_BYTES", rng.choice([30, 200, 100_000]))
    pieces = ["a", "秋", ",", ";", '"', "\n", "\r\n", " ", "\t", "7", "\\"]
    out = io.StringIO()
    quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    writer = csv.writer(out, delimiter=rng.choice(",;\t"), quoting=quoting)
    writer.writerow(["id", "x", "y"])
    expected = []
    for number in range(40):
        cells = [f"r{number}"] + ["".join(rng.choices(pieces, k=rng.randrange(6))) for _ in "xy"]
        line = out.getvalue().count("\n") + 1
        if seed % 2 and rng.random() < 0.15:
            writer.writerow(["ragged"] * rng.choice([1, 2, 4]))
            expected.append((line, "malformed"))
        else:
            writer.writerow(cells)
            expected.append((line, *(cell or None for cell in cells)))
    assert table(reader(bench, "a.csv", out.getvalue()), "id", "x", "y") == expected
