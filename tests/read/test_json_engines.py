"""polars and Python read the same cells, and no cell depends on the other rows of its block."""

import random

import polars as pl
import pytest

from goldcase.read.json import columns
from goldcase.read.json.columns import inside_cells, json_block
from tests.read.support import reader, table

NUMBERS = ["1.10", "2.5", "1e3", "-0", "-0.0", "1E+400", "9" * 30, "1786320000000000000", "0", "-7"]
TEXTS = ['"x"', '""', '"秋\\n"', '"\\ud83d"', '"\\ud83d\\ude00"', '"\\u0000"', '"1.10"']
TEXTS += ['"{\\"b\\": 1.50}"', '",\\"a\\": 2.50"', '"x,"']
SCALARS = [*NUMBERS, *TEXTS, "true", "false", "null"]
KEYS = ["a", "A", "b", "c", "a.b", "b.c", "é", "^a$", "*"]
NAMES = [*KEYS, "a.a", "a.c", "a.b.c", "c.b", "c.0", "c.a.b", "b.é"]


def value(rng, depth):
    """Return a random dict or list of such values, or a scalar as JSON text."""
    kind = rng.random() if depth < 3 else 1
    if kind < 0.35 or not depth:
        return {key: value(rng, depth + 1) for key in rng.sample(KEYS, rng.randint(0, 5))}
    if kind < 0.45:
        return [value(rng, depth + 1) for _ in range(rng.randint(0, 2))]
    return rng.choice(SCALARS)


def typed(rng, model):
    """Return the model as JSON, sometimes with a changed value or a missing or repeated key."""
    model = rng.choice([value(rng, 2), "null", "NaN"]) if rng.random() < 0.03 else model
    if isinstance(model, list):
        return f"[{','.join(typed(rng, item) for item in model)}]"
    if isinstance(model, dict):
        keys = [key for key in model for _ in range(rng.choices([0, 1, 2], [3, 96, 1])[0])]
        return "{" + ", ".join(f'"{key}": {typed(rng, model[key])}' for key in keys) + "}"
    return model


def leaves(model, above=""):
    """Yield the dotted paths to the model's scalars."""
    for key, inner in model.items():
        if isinstance(inner, dict):
            yield from leaves(inner, f"{above}{key}.")
        elif isinstance(inner, str):
            yield above + key


def read(lines, wanted):
    block = json_block(pl.DataFrame({"row": range(len(lines)), "text": lines}), wanted)
    cells = {name: column.to_list() for name, column in block.cells.items() if column.count()}
    inside = inside_cells(pl.Series(lines), wanted[0]).to_list()
    return block.rows.rows(), cells, inside


def test_polars_reads_what_python_reads(monkeypatch):
    by_polars = []
    cells = columns.Shape.cells
    monkeypatch.setattr(
        columns.Shape,
        "cells",
        lambda shape, lines: by_polars.append(lines.count(b"\n") + 1) or cells(shape, lines),
    )
    for seed in range(150):
        rng = random.Random(seed)
        model = value(rng, 0)
        paths = sorted(set(leaves(model)))
        wanted = list(dict.fromkeys([*rng.sample(paths, min(len(paths), 3)), rng.choice(NAMES)]))
        lines = [typed(rng, model)[: -1 if rng.random() < 0.03 else None] for _ in range(30)]
        monkeypatch.setattr(columns, "_FEWEST_FOR_POLARS", len(lines) + 1)
        by_python = read(lines, wanted)  # which takes one row at a time
        monkeypatch.setattr(columns, "_FEWEST_FOR_POLARS", 1)
        assert read(lines, wanted) == by_python, seed
    assert sum(by_polars) > 1_000


@pytest.mark.parametrize("copies", [1, 300])
def test_a_cell_does_not_depend_on_the_other_rows(bench, copies):
    lines = [
        '{"meta": {"channel": "app", "version": 2.5}, "version": 1.10}',
        '{"meta": "{\\"channel\\": \\"web\\"}", "version": 1e3}',
        '{"version": [1.10, {"a": 1, "a": 2}], "meta": {"channel": 0.50}}',
    ]
    opened = reader(bench, "a.jsonl", "\n".join(lines * copies))
    assert [cells for _, *cells in table(opened, "meta.channel", "version")] == [
        ["app", "1.10"],
        ["web", "1e3"],
        ["0.50", '[1.10,{"a":1,"a":2}]'],
    ] * copies


@pytest.mark.parametrize(("depth", "is_sound"), [(1_000, True), (1_001, False)])
def test_an_exports_depth_limit(bench, depth, is_sound):
    deep = '{"x":' * (depth - 1) + "1" + "}" * (depth - 1)
    found = table(reader(bench, "a.jsonl", f'{{"x":{deep}}}\n'), "x")
    assert found == [(1, deep if is_sound else "malformed")]


def test_a_path_that_finds_nothing_in_a_csv_column_is_warned_of(bench):
    content = 'id,ts,meta\na,2026-08-10,"{""channel"": ""web""}"\n'
    warnings = bench.export(content, 'strata = ["meta.chanel", "meta.channel"]').compile().warnings
    (warning,) = (text for text in warnings if "meta." in text)
    assert '"meta.chanel" finds nothing in any row' in warning
