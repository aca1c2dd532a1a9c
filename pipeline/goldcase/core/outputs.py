"""Say which part of a prediction people rate, and when two predictions are the same output."""

import json
from collections.abc import Collection
from typing import Any

from pydantic.alias_generators import to_snake

from goldcase.core.canonical import sha256, verbatim
from goldcase.core.cells import as_text
from goldcase.core.config.scoring import GraderConfig

# These describe the call or name the system, so they would unblind a rater or differ each time.
_ABOUT_THE_CALL = set(
    """attempts cost latency latency_ms usage tokens model model_name model_id model_version scorer
    system provider version request_id trace_id run_id meta metadata score rank""".split()
)


def output_of(prediction: Any, keys: Collection[str]) -> Any:
    """Return what a rater sees of a prediction. `keys` are those that its lane reads."""
    if not isinstance(prediction, dict):
        return prediction
    return {
        key: value if key in keys else output_of(value, ())
        for key, value in prediction.items()
        if key in keys or to_snake(key) not in _ABOUT_THE_CALL
    }


def question_sha256(grader: GraderConfig) -> str:
    """Return a hash of what a rater is asked, and may answer."""
    return sha256(json.dumps([grader.question, sorted(grader.scale or ())]))


def output_sha256(output: Any) -> str:
    """Return a hash that depends neither on the order of keys nor on whether 42 is in quotes."""
    text = as_text(output)
    return sha256(json.dumps(output, sort_keys=True) if text is None else text.strip())


def hashes_of(prediction: Any, keys: Collection[str]) -> set[str]:
    """Return each hash by which a rating may name this prediction: whole, as seen, or bare."""
    forms = [prediction, output_of(prediction, keys)]
    if isinstance(prediction, dict) and (
        answer := {key: prediction[key] for key in keys if key in prediction}
    ):
        forms += [answer, *answer.values()] if len(answer) == 1 else [answer]
    elif len(keys) == 1:
        forms.append(dict.fromkeys(keys, prediction))
    return {*map(output_sha256, forms), sha256(verbatim(prediction))}  # the last is as in `grades`
