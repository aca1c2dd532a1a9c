"""Ranks candidates by a flat company and title, which it takes to be current and true."""

from typing import Any

POINTS = {"name": 30, "company": 30, "title": 20}


def score(case: dict[str, Any]) -> dict[str, Any]:
    clues = case["input_clues"] or {}
    judged = [judge(clues, candidate) for candidate in case["candidate_snapshot"]]
    return {"ranking": sorted(judged, key=lambda entry: -entry["score"])}


def judge(clues: dict[str, Any], candidate: dict[str, Any]) -> dict[str, Any]:
    known = {
        "name": [candidate.get("name"), *candidate.get("aliases", [])],
        "company": [candidate.get("company")],
        "title": [candidate.get("title")],
    }
    matched = [clue for clue in POINTS if clues.get(clue) and clues[clue] in known[clue]]
    points = sum(POINTS[clue] for clue in matched)
    return {
        "candidate_ref": candidate["candidate_ref"],
        "score": points,
        "match_level": "strong" if points >= 80 else "plausible" if points >= 60 else "weak",
        "matched": matched,
    }
