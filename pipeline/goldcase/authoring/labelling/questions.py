"""Decide which columns a labeller is asked to fill in for a case, and what each one offers."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from goldcase.authoring.open_cases import OpenCase, OpenCases
from goldcase.lanes.gold import NONE, GoldField
from goldcase.lanes.registry import ALTERNATIVES, BUILT_IN_GOLD, own_gold, required_gold
from goldcase_schemas.fields import Field
from goldcase_schemas.vocabulary import NO_TARGET

# The columns that each hold one key of an object, with the field that they make up.
PARTS = {f"{field.name}.{key}": field for field in BUILT_IN_GOLD.values() for key in field.parts}
_HINTS = {
    "gold_target": "The ref of the right candidate; target_absent if none is right; "
    "unresolved if the input cannot settle it.",
    "expected_action": "confirm the match, ask the user, gather more evidence, or no_search.",
} | {column: field.parts[column.rpartition(".")[2]] for column, field in PARTS.items()}


class Questions:
    def __init__(self, cases: OpenCases) -> None:
        labelled = cases.labelled
        offered = [path for path, field in BUILT_IN_GOLD.items() if field.offers_used_values]
        said = labelled.judgements["index", "case"].join(labelled.answers, "index")
        gold = labelled.frames.gold.filter("is_valid")["index", "field", "value"]
        used = pl.concat([gold, said.select(index="case", field="field", value="value")])
        public = cases.frame.filter(pl.col("withheld").list.len() == 0)["index", "source"]
        used = used.filter(pl.col("field").is_in(offered)).join(public, "index")
        # They are by catalog, so that what is offered says nothing of any one case.
        self._used: dict[tuple[str, str], set[str]] = {}
        for source, path, text in used["source", "field", "value"].unique().iter_rows():
            self._used.setdefault((source, path), set()).update(_words(json.loads(text)))

    def fields(self, case: OpenCase) -> list[str]:
        """Return the gold that a case's lanes need. Of alternatives, those that its catalog has."""
        asked = []
        for path in required_gold(case.lanes):
            options = filter(None, [path, ALTERNATIVES.get(path)])
            asked += [
                option for option in options if (case.values["source"], option) in self._used
            ] or [path]
        return asked

    def columns(self, case: OpenCase) -> list[str]:
        return [column for path in self.fields(case) for column in parts_of(path) or [path]]

    def choices(self, case: OpenCase, column: str, refs: list[str]) -> tuple[list[str], bool]:
        """Return what a cell's drop-down offers, and whether the cell takes nothing else."""
        field = case.field(column)
        if column == "gold_target":
            return [*refs, *NO_TARGET], True
        if field and (field.choices or field.shape == "flag"):
            return list(map(str, field.choices or ("true", "false"))), True
        used = sorted(self._used.get((case.values["source"], column), ()))
        return [*used, *([NONE] if is_list(field) else [])], False


def parts_of(path: str) -> list[str]:
    return [column for column, field in PARTS.items() if field.name == path]


def is_list(field: Field | None) -> bool:
    return field is not None and field.shape in ("texts", "objects")


def how_to_answer(case: OpenCase, column: str) -> str:
    field = case.field(column)
    if hint := _HINTS.get(column) or (field.hint if isinstance(field, GoldField) else ""):
        return hint
    meaning = field.meaning[0].upper() + field.meaning[1:] if field else "Any text"
    if field and field.shape == "texts" and field.name not in BUILT_IN_GOLD:
        meaning += ' (as JSON if one has a comma: ["Washington, D.C."])'
    if field and field.choices:
        meaning += f": {', '.join(map(str, field.choices))}"
    asking = (lane.question for lane in case.lanes if field in own_gold([lane]))
    return " ".join([*asking, meaning]) + (
        f", with commas between, or {NONE}." if is_list(field) else "."
    )


def _words(value: Any) -> Iterator[str]:
    return (
        word for word in (value if isinstance(value, list) else [value]) if isinstance(word, str)
    )
