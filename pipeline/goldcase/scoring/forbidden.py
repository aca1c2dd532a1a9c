"""Find the keys and contact details that a prediction may not have, and mask them."""

import json
import re
from typing import Any

from goldcase.core.config.scoring import ScoringConfig
from goldcase.core.names import fold
from goldcase.core.privacy.decoding import plain_text
from goldcase.core.privacy.keys import words
from goldcase.core.privacy.scanner import Scanner
from goldcase_schemas.predictions import FORBIDDEN_FIELDS

MASK = "[forbidden]"
_NATIONAL_DIGITS = 10


class ForbiddenFields:
    def __init__(self, config: ScoringConfig, scanner: Scanner) -> None:
        self.scanner = scanner
        self._allowed = tuple(map(words, config.allowed_fields))
        self._forbidden = tuple(
            map(
                words, (*FORBIDDEN_FIELDS, *config.forbidden_fields, *scanner.config.forbidden_keys)
            )
        )

    def masked(self, prediction: Any, spared: str) -> tuple[Any, list[str]]:
        """Return the prediction with its private values masked, and where the forbidden ones were.

        A value that is in the text `spared` is neither masked nor forbidden.
        """
        found: list[str] = []
        prediction = self._masked(prediction, "", found)
        for path, kind, value in self.scanner.findings(prediction, "", ""):
            place = re.sub(r"\.\d+(?=\.|$)", "[]", path).removeprefix(".")
            is_allowed = words(place.rpartition(".")[2]).endswith(self._allowed)
            is_given = value == json.dumps(MASK) or _squeezed(value, kind) in _squeezed(
                plain_text(spared)
            )
            if kind != "secret" and not (is_allowed or is_given):
                found.append(f"{place} ({kind})".strip())
        masked = self.scanner.masked(prediction, spared=spared)
        return masked, self.scanner.masked(list(dict.fromkeys(found)))

    def _masked(self, value: Any, path: str, found: list[str]) -> Any:
        if isinstance(value, list):
            return [self._masked(item, f"{path}[]", found) for item in value]
        if not isinstance(value, dict):
            return value
        kept = {}
        for key, inner in value.items():
            inner_path = f"{path}.{key}" if path else key
            if self._forbids(key, inner):
                found.append(inner_path)
                kept[key] = MASK
            else:
                kept[key] = self._masked(inner, inner_path, found)
        return kept

    def _forbids(self, key: str, value: Any) -> bool:
        name = words(key)
        # work_email is an address, but has_email = true gives none away.
        matches = name in self._forbidden or (
            name.endswith(self._forbidden) and not isinstance(value, bool)
        )
        return matches and not name.endswith(self._allowed)


def _squeezed(text: str, kind: str = "") -> str:
    """A scorer may punctuate a phone number in its own way, or add its country code."""
    squeezed = re.sub(r"[^\w@]", "", fold(text))
    return squeezed[-_NATIONAL_DIGITS:] if kind == "phone" else squeezed
