"""Finds the specs that a task will change, and judges the reasons that were given."""

import math
import re
from functools import cache
from pathlib import Path
from typing import Any

Case = dict[str, Any]


def stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", text.lower())}


@cache
def specs_in(corpus: str) -> dict[str, set[str]]:
    files = sorted(Path(corpus).glob("*/spec.*"))
    return {file.parent.name: stems(file.read_text(encoding="utf-8")) for file in files}


def search(case: Case) -> dict[str, Any]:
    """The specs that share the rarest words with the task."""
    title, _, why = case["input_text"].partition("\n")
    specs = specs_in(case["corpus"])
    task = stems(title) | (stems(why) if case["params"]["read_why"] else set())

    def weight(name: str) -> float:
        holders = (sum(stem in words for words in specs.values()) for stem in specs[name] & task)
        return math.fsum(math.log(len(specs) / count) for count in holders)

    best = sorted(filter(weight, specs), key=weight, reverse=True)[:3]
    found = [{"id": at, "reason": " ".join(sorted(specs[at] & task))} for at in best]
    sure = sum(weight(name) >= 0.7 * weight(best[0]) for name in best)
    status = "ok" if specs else "unavailable"
    return {"direct": found[:sure], "related": found[sure:], "status": status}


def grounded(case: Case) -> dict[str, Any]:
    """The share of the reasons that cite a word of the spec that they are given for."""
    specs, named = specs_in(case["corpus"]), case["prediction"]["direct"]
    cited = [bool(stems(at.get("reason", "")) & specs.get(at["id"], set())) for at in named]
    return {"score": sum(cited) / len(cited) if cited else 0}
