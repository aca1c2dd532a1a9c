"""Tests for promptfoo, which would run or load some text if it were written as it is."""

import re
from typing import Any
from urllib.parse import quote

from goldcase.core.results import Row
from goldcase.export import prompts
from goldcase.export.base import ExportData, ExportFormat, Files, json_file, json_text, template

_OPENS_A_TAG = re.compile(r"\{(?=[{%#])|(?<=#)\}")
_IS_ACTED_ON = re.compile(r"[{}]|^\w+:")
_STARTERS = ("promptfooconfig.yaml", "check.cjs")


def _write(data: ExportData) -> Files:
    tests = [_test(data, item) for item in data.items]
    return {"tests.json": json_file(tests)} | {name: template(name) for name in _STARTERS}


def _test(data: ExportData, item: Row) -> Row:
    lane, identity = data.lane(item), data.identity(item)
    shown = {key: _inert_name(value) for key, value in identity.items()}
    return {
        "description": f"{shown['case_id']} ({shown['lane']})",
        "vars": {
            "instruction": prompts.instruction(lane),
            "case": _inert_json(prompts.request(item)),
        },
        "metadata": shown
        | {"goldcase": _inert_json(identity), "gold": _inert_json(lane.right_prediction(item))},
        "assert": [
            {
                "type": "javascript",
                "value": "file://check.cjs",
                "metric": f"{shown['lane']}, {shown['provenance']}",
            }
        ],
    }


def _inert_json(value: Any) -> str:
    """Return JSON that parses to the value, but has no tag that promptfoo would evaluate."""
    return _OPENS_A_TAG.sub(lambda found: f"\\u{ord(found[0]):04x}", json_text(value))


def _inert_name(value: str | None) -> str | None:
    return quote(value, safe="") if value and _IS_ACTED_ON.search(value) else value


PROMPTFOO = ExportFormat(_write, starters=_STARTERS)
