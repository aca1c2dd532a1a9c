"""Define properties that hold for any bytes. Each target has seeds, and runs without a fuzzer."""

import os
import tempfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from unittest import mock

import polars as pl
import rfc8785

from goldcase import GoldcaseError
from goldcase.authoring import naming
from goldcase.core import globs
from goldcase.core.canonical import canonical
from goldcase.core.config.base import SettingError
from goldcase.core.config.source import SourceConfig
from goldcase.core.json_values import decode, dig
from goldcase.read import column_paths, samples
from goldcase.read.archive import parse_proposal
from goldcase.read.bundle_files import BundleFiles
from goldcase.read.csv.reader import CsvReader
from goldcase.read.json import columns
from goldcase.read.json import reader as json_reader
from goldcase.read.markdown import reader as markdown_reader
from goldcase.read.times import spellings
from goldcase.read.times.formats import fitting_formats
from goldcase.read.times.parse import read_times
from tests.read.support import reader, table
from tests.support import Bench

assert markdown_reader  # imported here, so that the fuzzer instruments it


def times(data):
    texts = data.decode(errors="ignore").split("\n")
    frame = pl.DataFrame({"row": range(len(texts)), "text": texts})
    fitting_formats(texts[:2])
    read = read_times(frame, "America/New_York").frame
    for text, (instant, reason) in zip(texts, read["instant", "reason"].rows(), strict=True):
        assert (instant is None) != (reason is None), text
        with suppress(ValueError):
            if instant and (known := datetime.fromisoformat(text)).tzinfo and text[10] == "T":
                assert instant == known, text
    quick = spellings.whole_seconds(frame)["wall"]
    assert quick.drop_nulls().equals(spellings.rfc3339(frame)["wall"].filter(quick.is_not_null()))


def csv(data):
    """Check the detection of a CSV's dialect, and the fast path against the framer."""
    with mock.patch.object(CsvReader, "_cells_if_clean", return_value=None):
        framed = _read("a.csv", data)
    assert _read("a.csv", data) == framed


def json_lines(data):
    with mock.patch.object(json_reader, "_shape_of", return_value=None):
        general = _read("a.jsonl", data)
    assert _read("a.jsonl", data) == general
    with mock.patch.object(columns, "_FEWEST_FOR_POLARS", 1):
        assert _read("a.jsonl", data) == general
    with suppress(ValueError):
        value = decode(data.decode().partition("\n")[0])
        assert canonical(value) == rfc8785.dumps(value).decode()


def markdown(data):
    _read("a.md", data)
    parse_proposal(data.decode(errors="ignore"))


def names(data):
    """Check dotted paths, patterns, and the names of bundles and of added files."""
    name = data.decode(errors="ignore")
    column_paths.routes(name, ["a", "a.b"])
    dig({"a": [{"b": 1}], "a.b": []}, name)
    naming.source_name(name)
    naming.dated_pattern(name)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        bench.write("outside.json", "{}")
        root = bench.write("in/raw/a.json", "[").parents[1]
        os.symlink(folder, root / "up")
        assert BundleFiles(root).classify(name)[0] != "readable"
        try:
            (pattern,) = SourceConfig(kind="export", path=[name]).path
        except (ValueError, SettingError):
            return
        (root / "up").unlink()  # a loop, which ** would follow
        globs.matches(root, pattern)


def _read(name, data):
    """Return the cells, or the message that refuses the file."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            opened = reader(Bench(Path(folder)), name, data)
            cells, records = table(opened, "id", "ts", "n"), list(opened.records())
        except GoldcaseError as error:
            return str(error)
        assert [row for row, *_ in cells] == [record.row for record in records]
        samples.possible_times(samples.columns_of(records))
        return cells, opened.warnings


# The fuzzer cannot see into a regular expression, so it is told what those look for.
WORDS = [
    *"id ts n Total 合计 sep= null true NaN _meta 0000 9999 :60 24:00 +23:59 -00 Z UTC pm".split(),
    *r"\u0000 \ud800 \udc00 \\ 1e400 -0 9007199254740993 1.10".split(),
    *"[ ] { } ** .. <br> <!-- ``` ²".split(),
    *['"', '""', ",", ";", "，", "\t", "\r", "\n", "\r\n", "\ufeff", "\ufdd0", "\u2028", "\x1f"],
    *[
        "| ",
        "|--|",
        "\n# ",
        "\n- ",
        "\n  - ",
        "\n1. ",
        "\n> ",
        ": ",
        '"id":',
        '"n":',
        "\nid,ts,n\n",
    ],
]
SEEDS = {
    times: [
        "2026-08-10T09:30:00+08:00\n2026-11-01 01:30\n2026-08-10T23:59:59.5Z",
        "Sun Aug 16 09:30:00 UTC 2026\n16/08/2026 3:05 pm (GMT+8)\n1786000000123\n46244.5",
        "2026年8月10日 下午3点半\n20260810T0930\n10/Aug/2026:09:30:00 -0500",
    ],
    csv: [
        'id,ts,n\na,2026-08-10,"x, ""y"""\nb,,2\n',
        'sep=;\r\nTitle\r\nid;ts;n\r\na;1;"two\r\nlines"\r\nTotal;;3\r\n',
        "\ufeffid\tts\n秋\t1\n\nid\tts\n",
        "id，ts\n秋，1\n",
    ],
    json_lines: [
        '{"id": "a\\n", "ts": 17, "n": true, "x": 1.0e-5}\n{"id": "\\ud83d\\ude00", "ts": null}\n',
        '{"id": "秋", "ts": "1"}\r\n{"ID": "b", "n": [1e21, {"😀": -0.0}]}\n{"_meta": 1}\n',
        '{"data": [{"id": 1}, {"id": 2,},]}',
    ],
    markdown: [
        "# T\n\n| id | ts |\n|--|--|\n| `a` | **b** \\| [c](d)<br> |\n",
        "## A\n- id: a\n- **ts**: b\n  - c\n\n## B\nid：b\n```json\n{}\n```\n",
        "---\na: b\n---\n## Why\nx\n## What Changes\n1. y\n> z\n",
    ],
    names: [
        "raw/a.json",
        "up/outside.json",
        "a.0.b",
        "raw/*-2026-08-10 [1].csv",
        "[email 0a1b2c3d4e]",
    ],
}
