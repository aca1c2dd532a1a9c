"""Format values and rows as JSON and as CSV."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Sequence
from datetime import date, time
from decimal import Decimal
from typing import Any

# A spreadsheet runs text that starts like this. A signed number is safe, and stays a number.
_FORMULA = re.compile(r"(?![-+]?[0-9.]+\Z)\s*[-+=@]|[\t\r]")


_COMPACT = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


def as_json(value: Any) -> str:
    return json.dumps(plain(value), ensure_ascii=False, indent=2) + "\n"


def compact_json(value: Any) -> str:
    return _COMPACT.encode(value)


def as_csv(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    lines = []
    for row in (header, *rows):
        line = io.StringIO()
        # The writer's default CRLF ending makes it quote both CR and LF.
        csv.writer(line).writerow(map(_escape_formula, row))
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
    return "".join(lines)


def cell_text(value: Any) -> str:
    if isinstance(value, Decimal):
        return format(value, "f")
    value = plain(value)
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def plain(value: Any) -> Any:
    """Convert a value to JSON's types. A number that JSON would round or refuse becomes text."""
    match value:
        case dict():
            return {str(key): plain(inner) for key, inner in value.items()}
        case list() | tuple():
            return [plain(inner) for inner in value]
        case date() | time():
            return value.isoformat()
        case Decimal() if value == int(value):
            return int(value)
        case Decimal():
            return float(value) if Decimal(repr(float(value))) == value else format(value, "f")
        case float() if not math.isfinite(value):
            return json.dumps(value)
        case None | bool() | int() | float() | str():
            return value
    return str(value)


def without_guard(cell: str) -> str:
    """Remove the apostrophe that `as_csv` puts before a cell that looks like a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _escape_formula(value: Any) -> str:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else cell_text(value)
