"""A search of an invented directory of people, which stands in for a paid provider."""

import csv
from pathlib import Path
from typing import Any

with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as file:
    PEOPLE = list(csv.DictReader(file))


def search(case: dict[str, Any]) -> list[dict[str, str]]:
    name = (case["input_clues"] or {}).get("name")
    return [person for person in PEOPLE if person["name"] == name]
