"""The tables that a run of the `labels` lane adds to its page."""

from collections.abc import Iterator

from goldcase.core.results import Rows
from goldcase.report.figures import cut, number
from goldcase.report.layout import Element, Heading, Table

_LABELS_SHOWN = 40
_CLASSES_SHOWN = 12
_NO_ANSWER = "(no answer)"


def label_tables(title: str, per_label: Rows, confusion: Rows) -> Iterator[Element]:
    for field, noun in (("labels", "label"), ("class", "class")):
        if rows := [row for row in per_label if row["field"] == field]:
            yield Heading(f"{title}, by {noun}")
            yield from _by_label(noun, rows)
    if confusion:
        yield Heading(f"{title}, confusion of classes")
        yield _confusion(confusion)


def _by_label(noun: str, rows: Rows) -> Iterator[Element]:
    is_long = len(rows) > _LABELS_SHOWN
    shown = sorted(rows, key=lambda row: row["f1"])[:_LABELS_SHOWN] if is_long else rows
    cells = [
        [cut(row["label"], 40), *(number(row[count]) for count in ("tp", "fp", "fn"))]
        + [f"{row[measure]:.3f}" for measure in ("precision", "recall", "f1")]
        for row in shown
    ]
    yield Table([noun, "TP", "FP", "FN", "precision", "recall", "F1"], cells)
    if is_long:
        yield f"These have the lowest F1 of {len(rows):,}; --format json has all."


def _confusion(rows: Rows) -> Table:
    """Return the confusion table or, with many classes, the commonest mistakes."""
    cells = {(row["gold"], row["answer"]): row["cases"] for row in rows}
    golds = sorted({gold for gold, _ in cells})
    answers = list(dict.fromkeys([*golds, *(answer for _, answer in cells)]))
    if len(answers) > _CLASSES_SHOWN:
        wrong = sorted(
            (cell for cell in cells if cell[0] != cell[1]), key=lambda pair: -cells[pair]
        )
        listed = [[*map(_name, pair), number(cells[pair])] for pair in wrong[:_LABELS_SHOWN]]
        return Table(["gold", "mistaken for", "cases"], listed)
    grid = [
        [_name(gold), *(number(cells.get((gold, answer), 0)) for answer in answers)]
        for gold in golds
    ]
    return Table(["gold, answered as", *map(_name, answers)], grid)


def _name(label: str | None) -> str:
    return _NO_ANSWER if label is None else cut(label, 24)
