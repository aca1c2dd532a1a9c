"""Retrieval that keeps only the people of that very name. It is async, as a live one would be."""

import time
from typing import Any


async def search(case: dict[str, Any]) -> dict[str, Any]:
    started = time.perf_counter()
    name = (case["input_clues"] or {}).get("name")
    found = [
        person["candidate_ref"]
        for person in case["candidate_snapshot"]
        if name in (person.get("name"), *person.get("aliases", []))
    ]
    return {
        "ranking": found,
        "status": "ok" if found else "empty",
        "attempts": 1,
        "latency_ms": (time.perf_counter() - started) * 1000,
    }
