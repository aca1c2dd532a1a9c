"""The results in promptfoo's JSON or JSON Lines output."""

import json
from collections import Counter
from contextlib import suppress
from typing import Any

from goldcase.core.results import Row
from goldcase.model_output.failures import failure_in
from goldcase.read.reader import Record
from goldcase.scoring.calls import ADDRESS
from goldcase.scoring.saved.outputs import Output, dig

_CRASHED = 2  # as a `failureReason`; 1 is an assertion that failed, which sets `error` too
_LONGEST_LABEL = 40  # a prompt without a label has its whole text there


def is_result(values: Row) -> bool:
    return "testCase" in values and "promptIdx" in values and "case_id" not in values


def outputs(results: list[Record]) -> list[Output]:
    found, repeats = [], Counter[str]()
    for result in sorted(results, key=_place_in_the_suite):
        if result.fault:
            found.append(Output(result))
            continue
        values, address = result.values, _address(result.values)
        variant = _variant(values)
        repeats[key := json.dumps([address, variant], default=str)] += 1
        repeat = repeats[key] if address else 1
        response = values.get("response")
        failure = isinstance(response, dict) and failure_in(response)
        failure = failure or (dig(response, "guardrails", "flagged") and "a guardrail's flag")
        said = {"output": dig(response, "output"), "error": failure}
        if values.get("failureReason") == _CRASHED:
            said = {"error": values.get("error") or "an error"}
        found.append(Output(Record(result.row, address | said), variant, f"repeat {repeat}"))
    return found


def _place_in_the_suite(result: Record) -> int:
    """Return a result's place in the suite, since results are in the order that they finished."""
    place = result.values.get("testIdx")
    return place if isinstance(place, int) else 0


def _address(result: Row) -> Row:
    """Return a result's case and lane, from goldcase's export or a test's metadata or vars.

    Without an id, the vars are its input.

    The result's copy of the metadata comes first: in the test's, promptfoo redacts the hashes.
    """
    test = result.get("testCase")
    holders: list[Any] = [result.get("metadata"), dig(test, "metadata"), dig(test, "vars")]
    with suppress(ValueError, TypeError, RecursionError):
        holders.insert(0, json.loads(dig(holders[0], "goldcase")))
    holder: Row = next((holder for holder in holders if dig(holder, "case_id") is not None), {})
    if not holder and isinstance(variables := dig(test, "vars"), dict) and variables:
        return {"input": next(iter(variables.values())) if len(variables) == 1 else variables}
    return {key: holder[key] for key in ADDRESS if holder.get(key) not in (None, "[REDACTED]")}


def _variant(result: Row) -> tuple[str, ...]:
    """Return a result's provider and prompt, which make one column of promptfoo's table."""
    provider = dig(result, "provider", "label") or dig(result, "provider", "id")
    prompt, column = str(dig(result, "prompt", "label") or ""), result.get("promptIdx")
    named = [prompt] * (0 < len(prompt) <= _LONGEST_LABEL)
    return str(provider), *named, f"column {column + 1 if isinstance(column, int) else 1}"
