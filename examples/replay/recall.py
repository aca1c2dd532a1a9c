"""Picks the remembered facts to put in a prompt, by shared words and by freshness."""

from typing import Any


def pick(case: dict[str, Any]) -> dict[str, Any]:
    params, pool = case["params"], case["candidate_snapshot"]
    asked = set(case["input_text"].lower().split())

    def score(fact: dict[str, Any]) -> float:
        shared = len(asked & set(fact["text"].lower().split())) / len(asked)
        fresh = 0.5 ** (fact["age_days"] / 30)
        return float((1 - params["freshness"]) * shared + params["freshness"] * fresh)

    ranked = sorted(pool, key=score, reverse=True)[: params["facts"]]
    # A scorer that searched a live store would give the pool that it found there.
    return {
        "ranking": [fact["candidate_ref"] for fact in ranked],
        "pool": [fact["candidate_ref"] for fact in pool],
    }
