"""The page of `diff`, short enough for a comment on a pull request."""

from collections.abc import Iterator
from itertools import zip_longest

from goldcase.core.results import Diff, Row
from goldcase.report.layout import Element, Heading, table_of
from goldcase_schemas.vocabulary import CHANGES, STATUSES

_ROWS_SHOWN = 25
_CELL_WIDTH = 60
_COLUMNS = {
    "added": {"after": "status", "at": "at"},
    "removed": {"before": "status", "at": "was at"},
    "status_changed": {"field": "lane", "before": "before", "after": "after", "detail": "reasons"},
    "split_moved": {"before": "before", "after": "after"},
}
_USUAL_COLUMNS = {name: name for name in ("field", "before", "after", "detail")}


def diff_page(diff: Diff) -> Iterator[Element]:
    before, after = (_named(side) for side in (diff.before, diff.after))
    yield Heading(f"Gold from {before} to {after}")
    counts = [
        f"{cases:,} {change.replace('_', ' ')}" for change, cases in diff.counts.items() if cases
    ]
    yield f"Cases: {', '.join(counts)}." if counts else "No case changed."
    if counts:
        yield table_of(map(_lane_row, diff.lanes), "lane", *STATUSES)
    if diff.specs:
        yield Heading(f"Specs that differ ({len(diff.specs):,})")
        yield table_of(diff.specs[:_ROWS_SHOWN], "source", "spec_id", "change")
    for change in (change for change in CHANGES if diff.counts[change]):
        rows = [
            row | {"at": f"{row['file']}:{row['row']}"}
            for row in diff.changes
            if row["change"] == change
        ]
        columns = {"case_id": "case"} | _COLUMNS.get(change, _USUAL_COLUMNS)
        columns = {key: title for key, title in columns.items() if any(row[key] for row in rows)}
        yield Heading(f"{change.replace('_', ' ').capitalize()} ({diff.counts[change]:,})")
        shown = ({columns[key]: _cell(row, key) for key in columns} for row in rows[:_ROWS_SHOWN])
        yield table_of(shown, *columns.values())
        if len(rows) > _ROWS_SHOWN:
            yield f"And {len(rows) - _ROWS_SHOWN:,} more rows, which --format csv lists."


def _named(side: dict[str, str]) -> str:
    name, build_id = side["name"], side["build_id"]
    return build_id if build_id.startswith(name) else f"{name} ({build_id[:8]})"


def _lane_row(lane: Row) -> Row:
    pairs = {status: (lane[f"{status}_before"], lane[f"{status}_after"]) for status in STATUSES}
    cells = {
        label: f"{old:,}" + f" → {new:,}" * (old != new) for label, (old, new) in pairs.items()
    }
    return {"lane": lane["lane"]} | cells


def _cell(row: Row, key: str) -> str:
    """Return a change as text. Two long values are shown from just before they differ."""
    text, sides = row[key] or "", [row["before"] or "", row["after"] or ""]
    start, width = 0, _CELL_WIDTH if key in ("before", "after") else 2 * _CELL_WIDTH
    if key in ("before", "after") and max(map(len, sides)) > width:
        differing = (index for index, (old, new) in enumerate(zip_longest(*sides)) if old != new)
        start = max(0, next(differing, 0) - width // 3)
    return "…" * bool(start) + text[start : start + width] + "…" * (len(text) > start + width)
