"""Keep the values of a scorer's environment out of what a run stores."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from goldcase.core.privacy.detectors import SECRET_WORD

_MASK = "[env]"
_SECRET_NAME = re.compile(
    r"(?i)(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD)?|CREDENTIALS?|AUTH(?:ORIZATION)?|_PWD|_PAT|DSN)"
    r"(?:_|$)"
)
# A value such as "1" is no secret and is in every line, and a short word may be the answer.
_SHORTEST, _SHORTEST_SECRET, _SHORTEST_IN_A_PREDICTION = 4, 8, 12


class EnvMask:
    """Masks the values of `env`, and of other variables and params whose names suggest secrets."""

    def __init__(self, env: Mapping[str, str], params: Mapping[str, Any]) -> None:
        secrets = [
            value
            for name, value in (*os.environ.items(), *env.items())
            if _SECRET_NAME.search(name) and len(value) >= _SHORTEST_SECRET
        ]
        secrets += (value for name, value in params.items() if _is_secret_param(name, value))
        long = (value for value in env.values() if len(value) >= _SHORTEST_IN_A_PREDICTION)
        self._in_predictions = _pattern([*secrets, *long])
        self._in_text = _pattern([*secrets, *env.values()])

    def in_text(self, text: str) -> str:
        return self._in_text.sub(_MASK, text)

    def in_prediction(self, value: Any, spared: str) -> Any:
        """Mask the strings in a JSON value, apart from matches that are also in `spared`."""
        if isinstance(value, dict):
            return dict(self.in_prediction(list(map(list, value.items())), spared))
        if isinstance(value, list):
            return [self.in_prediction(item, spared) for item in value]
        if not isinstance(value, str):
            return value
        return self._in_predictions.sub(
            lambda match: match[0] if match[0] in spared else _MASK, value
        )


def without_secrets(params: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: "[secret]" if _is_secret_param(name, value) else value
        for name, value in params.items()
    }


def _is_secret_param(name: str, value: Any) -> bool:
    is_long = isinstance(value, str) and len(value) >= _SHORTEST_SECRET
    return is_long and bool(re.search(f"(?i)(?:{SECRET_WORD}|token)$", name))


def _pattern(values: Iterable[str]) -> re.Pattern[str]:
    """Match each value as it is, and as JSON, Python and a URL would spell it."""
    spellings = {
        spelling
        for value in values
        for text in (value.strip(), *value.splitlines())
        if len(text) >= _SHORTEST
        for spelling in (
            text,
            json.dumps(text)[1:-1],
            repr(text)[1:-1],
            quote(os.fsencode(text), ""),
        )
    }
    longest_first = sorted(spellings, key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)) or "(?!)")
