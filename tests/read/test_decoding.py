"""A compile reads Unicode or the source's `encoding`, and guesses no other."""

import pytest

from goldcase import InputError
from goldcase.core.config.source import SourceConfig
from goldcase.read import text
from goldcase.read.files import RawFile
from tests.read.support import reader, table

SAYINGS = {
    "big5": "明天會不會下雨",
    "shift_jis": "明日は雨が降りますか",
    "euc_kr": "내일 비가 올까요",
    "gb18030": "明天会不会下雨",
    "cp1251": "Будет ли завтра дождь",
    "cp1252": "Pleuvra-t-il à Genève",
}


def rows(*names):
    return "id,name\n" + "".join(f"r{number},{name}\n" for number, name in enumerate(names))


def names(opened):
    return [name for _, name in table(opened, "name")]


@pytest.mark.parametrize("declared", [None, "gb18030", "cp1252", "utf-16-le"])
@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "utf-16-le"])
@pytest.mark.parametrize("name", ["José", "沈砚秋", "plain"])
def test_unicode_is_read_whatever_the_source_declares(bench, name, saved, declared):
    settings = {"encoding": declared} if declared else {}
    opened = reader(bench, "a.csv", rows(name).encode(saved), **settings)
    assert (names(opened), opened.warnings) == ([name], [])


@pytest.mark.parametrize(("encoding", "saying"), SAYINGS.items())
def test_another_encoding_is_read_only_if_it_is_declared(bench, encoding, saying):
    content = rows(saying, saying).encode(encoding)
    with pytest.raises(InputError, match=r"a.csv:2 is not UTF-8\n.*sources.logs.encoding"):
        reader(bench, "a.csv", content)
    assert names(reader(bench, "a.csv", content, encoding=encoding)) == [saying] * 2


def test_text_that_fits_neither_is_refused(bench):
    content = rows(*[SAYINGS["shift_jis"]] * 9).encode("shift_jis")
    with pytest.raises(InputError, match=r"a.csv:2 is neither UTF-8 nor big5\n.*logs.encoding"):
        reader(bench, "a.csv", content, encoding="big5")


def test_a_header_in_another_encoding_is_no_mere_damage(bench):
    content = rows(*["x"] * 500).replace("name", "名称").encode("gb18030")
    with pytest.raises(InputError, match=r"a.csv:1 is not UTF-8"):
        reader(bench, "a.csv", content)


@pytest.mark.parametrize(
    ("name", "saved", "declared"),
    [
        ("plain", "utf-8", None),
        ("沈砚秋", "utf-8", None),
        ("沈砚秋", "utf-8", "gb18030"),
        ("José", "utf-8", "cp1252"),
        ("沈砚秋", "gb18030", "gb18030"),
    ],
)
def test_a_damaged_byte_costs_only_its_row(bench, name, saved, declared):
    content = rows(name, "#", name, name).encode(saved).replace(b"#", b"\xff")
    opened = reader(bench, "a.csv", content, **({"encoding": declared} if declared else {}))
    assert names(opened) == [name, "malformed", name, name]


@pytest.mark.parametrize(
    ("name", "row"),
    [("a.yaml", "- id: {}\n  name: {}\n"), ("a.md", "## {0}\n\n- id: {0}\n- name: {1}\n\n")],
)
def test_a_damaged_byte_in_a_document_costs_only_its_record(bench, name, row):
    content = "".join(row.format(f"r{n}", said) for n, said in enumerate(["沈砚秋", "x%", "y"]))
    opened = reader(bench, name, content.encode().replace(b"%", b"\xff"))
    assert names(opened) == ["沈砚秋", "malformed", "y"]
    assert [bool(record.fault) for record in opened.records()] == [False, True, False]


def test_a_late_accent_is_named_by_its_line_and_read_once_declared(bench, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 100)
    content = rows(*["x"] * 99, "José", "y").encode("cp1252")
    opened = reader(bench, "a.csv", content)
    assert names(opened)[-2:] == ["malformed", "y"]
    (warning,) = opened.warnings
    assert warning.startswith("a.csv:101 is not UTF-8")
    assert "sources.logs.encoding" in warning
    assert names(reader(bench, "a.csv", content, encoding="cp1252"))[-2] == "José"


def test_a_character_may_lie_across_two_pieces(bench, monkeypatch):
    monkeypatch.setattr(text, "CHUNK_BYTES", 50)
    assert names(reader(bench, "a.csv", rows("秋" * 200, "x"))) == ["秋" * 200, "x"]


def test_a_file_of_no_source_is_to_be_saved_again(bench):
    path = bench.write("sheet.csv", rows(*["x"] * 20, "José", "y").encode("cp1252"))
    file = RawFile(path, path.name, "", SourceConfig(kind="", path=["*"]), is_new=True)
    with pytest.raises(InputError, match=r"sheet.csv:22 is not UTF-8\n  Save it"):
        text.Text(file).whole()


def test_damage_in_a_sections_prose_costs_its_record(bench):
    content = "## a\n- id: a\n- name: 沈砚秋\n\n## b\n- id: b\n- name: y\n\nsee %\n"
    opened = reader(bench, "a.md", content.encode().replace(b"%", b"\xff"))
    assert [bool(record.fault) for record in opened.records()] == [False, True]
