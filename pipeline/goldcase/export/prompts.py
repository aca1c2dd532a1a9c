"""A case as a question for a model, and its gold as the answer that a scorer would give."""

from goldcase.core.results import Row
from goldcase_schemas.fields import INPUT_FIELDS
from goldcase_schemas.vocabulary import NO_TARGET

_RANKING = '{"ranking": [candidate_ref, ...]}'
_ASKED = {
    "routing": (
        "Decide what to do next.",
        '{"action": "confirm" | "ask" | "gather" | "no_search"}',
    ),
    "retrieval": ("List the candidates that the input may mean, best first.", _RANKING),
    "ranking": (
        'Rank the candidates, best first. Say "strong" only if you are sure.',
        '{"ranking": [{"candidate_ref": ..., "match_level": "strong" | "weak"}, ...]}',
    ),
    "temporal": ("State the current role.", '{"current_role": {"company": ..., "title": ...}}'),
    "mutation_safety": (
        "List the writes to make, which may be none.",
        '{"writes": [{"op": ..., "contact": ..., "claim": ...}, ...]}',
    ),
    "labels": ("Label and classify the input.", '{"labels": [label, ...], "class": ...}'),
    "sets": ("Name the documents that the task needs.", '{"direct": [id, ...]}'),
    "replay": ("Rank the candidates by their use for the input, best first.", _RANKING),
}
_GOLD_KEYS = {
    "temporal": ("current_role",),
    "mutation_safety": ("writes",),
    "labels": ("labels", "class"),
    "sets": ("direct",),
}


def instruction(like: str) -> str:
    task, shape = _ASKED[like]
    return f"{task} Reply with JSON alone: {shape}"


def request(item: Row) -> Row:
    """Never the gold, nor the id, which may hint at it."""
    return {name: item[name] for name in INPUT_FIELDS if item[name] is not None}


def answer(item: Row, like: str) -> Row:
    expected = item["expected"] or {}
    if like == "routing":
        return {"action": item["expected_action"]}
    if like == "replay":
        return {"ranking": expected["used"]}
    if like in _GOLD_KEYS:
        return {key: expected[key] for key in _GOLD_KEYS[like] if expected.get(key) is not None}
    return {"ranking": [] if item["gold_target"] in NO_TARGET else [item["gold_target"]]}
