"""Show a case to a labeller without what a ranker or another labeller thought of it."""

from collections.abc import Mapping, Sequence
from typing import Any

from goldcase.authoring.labelling.workbook import MOST_LINES, lines_of
from goldcase.authoring.open_cases import Judgement, OpenCase
from goldcase.authoring.sampling import lot
from goldcase.core.canonical import verbatim
from goldcase.core.names import fold
from goldcase.core.privacy.keys import words
from goldcase.core.results import Row, Rows

_GIVE_AWAYS = (
    *map(words, "score rank ranking match_level gold correct is_target is_match selected".split()),
    *"得分 分数 排名 置信度 相似度".split(),
)
# These hint at a rank only if they hold a number: a position may be a job.
_GIVE_AWAYS_AS_NUMBERS = tuple(
    map(words, "position index order prior probability confidence similarity distance".split())
)
_FIRST = ("name", "company", "title")


def shuffled(case: OpenCase, snapshot: Rows, labeller: str) -> dict[str, Row]:
    """Return the candidates by ref, in an order that has no trace of the provider's."""
    pairs = zip(case.refs, snapshot, strict=True)
    return dict(sorted(pairs, key=lambda pair: lot(fold(labeller), case.id, pair[0])))


def inputs_of(case: OpenCase, hide: Sequence[str]) -> Row:
    """Return a case's input fields, without the keys that could give its answer away."""
    return {
        "input_text": case.values["input_text"],
        "input_clues": _ordered(_blinded(case.json_value("input_clues") or {}, hide)),
        # A free-form input is the question itself, so only the keys that --hide names are left out.
        "input": without(case.json_value("input"), hide),
    }


def card_of(candidate: Row, hide: Sequence[str]) -> Row:
    return _ordered(_blinded(candidate, ["candidate_ref", "retrieved_at", *hide]))


def input_of(case: OpenCase, hide: Sequence[str]) -> str:
    text, clues, given = inputs_of(case, hide).values()
    lines = [f"{key}: {_text(value)}" for key, value in clues.items()]
    if isinstance(given, dict):
        lines += (f"{key}: {_text(value)}" for key, value in given.items())
    elif given is not None:
        lines.append(_text(given))
    return "\n".join(filter(None, [text, *lines]))


def without(value: Any, hide: Sequence[str]) -> Any:
    """Return a value without the keys that `hide` names, at any depth."""
    if isinstance(value, list):
        return [without(item, hide) for item in value]
    if isinstance(value, dict):
        return {
            key: without(inner, hide)
            for key, inner in value.items()
            if words(key) not in map(words, hide)
        }
    return value


def candidate_cells(
    candidates: Mapping[str, dict[str, Any]], hide: Sequence[str]
) -> dict[str, str]:
    """Return the candidates' text in as many columns as it takes to fit a row's height."""
    cells: list[list[str]] = []
    for ref, candidate in candidates.items():
        shown = card_of(candidate, hide)
        heading = " · ".join(_text(shown.pop(key)) for key in _FIRST if key in shown)
        entry = "\n    ".join(
            [f"[{ref}] {heading}", *(f"{k}: {_text(v)}" for k, v in shown.items())]
        )
        if not cells or lines_of("\n".join([*cells[-1], entry]), "candidates") > MOST_LINES:
            cells.append([])
        cells[-1].append(entry)
    names = (
        f"candidates {index}" if index > 1 else "candidates" for index in range(1, len(cells) + 1)
    )
    return dict(zip(names, map("\n".join, cells), strict=True))


def rival_answers(judgements: Sequence[Judgement]) -> Rows:
    """Return the answers that an adjudicator chooses between, but not whose they are."""
    labels = [judgement for judgement in judgements if judgement.said.role == "labeller"]
    current = [label.said for label in labels if label.standing == "counted"] or [
        label.said for label in labels
    ]
    shown = (said.answers | ({"note": said.note} if said.note else {}) for said in current)
    return sorted(shown, key=_text)


def answers_of(judgements: Sequence[Judgement]) -> str:
    return "\n".join(f"• {_text(answers)}" for answers in rival_answers(judgements))


def _blinded(value: Any, hide: Sequence[str]) -> Any:
    if isinstance(value, list):
        return [_blinded(item, hide) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {
        key: _blinded(inner, hide)
        for key, inner in value.items()
        if inner is not None
        and words(key) not in map(words, hide)
        and not words(key).endswith(_GIVE_AWAYS)
        and not (isinstance(inner, int | float) and words(key).endswith(_GIVE_AWAYS_AS_NUMBERS))
    }
    return {key: inner for key, inner in kept.items() if inner != {}}


def _ordered(members: dict[str, Any]) -> dict[str, Any]:
    return {key: members[key] for key in _FIRST if key in members} | members


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_text(inner)}" for key, inner in value.items())
    if isinstance(value, list):
        is_table = len(value) > 1 and isinstance(value[0], dict)
        items = (f"\n        {_text(item)}" if is_table else _text(item) for item in value)
        return ("" if is_table else "; ").join(items) or "(none)"
    return value if isinstance(value, str) else verbatim(value)
