"""Check the calls that a case expects, and put them in the form that a build stores."""

from typing import Any

from goldcase.core.names import quote
from goldcase.core.results import Row
from goldcase.lanes.gold import refuse_other_keys
from goldcase.model_output.calls import FORM, UNPARSED, call_of, unknown_keys


def gold_calls(value: Any) -> list[Row]:
    """Return a case's gold in the form that a build stores, or raise ValueError with the cause."""
    if not isinstance(value, list):
        raise ValueError(f"{quote(value, 40)} is not a list of {FORM}")
    stored = []
    for given in value:
        if isinstance(given, dict):
            refuse_other_keys(unknown_keys(given), ("name", "arguments", "turn"), "a call")
        call = call_of(given)
        if UNPARSED in (call.arguments or ()):
            raise ValueError(f"the arguments of {quote(call.name)} are not a JSON object")
        _check_choices(call.arguments)
        stored.append(call.as_row())
    return stored


def _check_choices(value: Any) -> None:
    if isinstance(value, dict) and value.keys() & {"$any", "$optional"}:
        refuse_other_keys(value, ("$any", "$optional"), "a choice of values")
        options, is_optional = value.get("$any"), value.get("$optional", False)
        if not (
            isinstance(options, list) and isinstance(is_optional, bool) and (options or is_optional)
        ):
            raise ValueError('a choice of values should be {"$any": [A, B], "$optional": true}')
    for inner in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        _check_choices(inner)
