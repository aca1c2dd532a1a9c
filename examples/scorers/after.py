"""Ranks candidates by their positions, knowing when each held and whether it can be relied on."""

from typing import Any

POINTS = {"name": 30, "company": 30, "title": 20}
# Evidence that cannot be relied on helps to order candidates, but never makes one strong.
SHARE = {"matched": 1.0, "unverified": 0.6, "unknown": 0.0, "conflict": 0.0}


def score(case: dict[str, Any]) -> dict[str, Any]:
    clues = case["input_clues"] or {}
    judged = [judge(clues, candidate) for candidate in case["candidate_snapshot"]]
    return {"ranking": sorted(judged, key=lambda entry: -entry["score"])}


def judge(clues: dict[str, Any], candidate: dict[str, Any]) -> dict[str, Any]:
    found = {clue: signal(clue, clues, candidate) for clue in POINTS if clues.get(clue)}
    points = round(sum(POINTS[clue] * SHARE[kind] for clue, kind in found.items()))
    return {
        "candidate_ref": candidate["candidate_ref"],
        "score": points,
        "match_level": "strong" if points >= 80 else "plausible" if points >= 60 else "weak",
        **{kind: [clue for clue in found if found[clue] == kind] for kind in found.values()},
    }


def signal(clue: str, clues: dict[str, Any], candidate: dict[str, Any]) -> str:
    if clue == "name":
        names = [candidate.get("name"), *candidate.get("aliases", [])]
        return "matched" if clues["name"] in names else "conflict"
    wanted = {"current": [True], "historical": [False]}.get(clues.get(f"{clue}_time", "any"))
    held = [job for job in candidate.get("positions", []) if not wanted or job["current"] in wanted]
    matching = [job for job in held if job.get(clue) == clues[clue]]
    if not matching:
        return "conflict" if held else "unknown"
    is_hearsay = clues.get("evidence", {}).get(clue, {}).get("reliability") == "unverified"
    return (
        "matched" if any(job["reliable"] for job in matching) and not is_hearsay else "unverified"
    )
