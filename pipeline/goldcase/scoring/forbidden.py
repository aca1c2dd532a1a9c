"""Find the keys that a prediction may not have, and keep their values out of the run."""

from typing import Any

from goldcase.config.scoring import ScoringConfig
from goldcase.privacy.keys import words
from goldcase.privacy.scanner import Scanner
from goldcase_schemas.predictions import FORBIDDEN_FIELDS

MASK = "[forbidden]"


class ForbiddenFields:
    def __init__(self, config: ScoringConfig, scanner: Scanner) -> None:
        self.scanner = scanner
        self._allowed = tuple(map(words, config.allowed_fields))
        self._forbidden = tuple(
            map(
                words, (*FORBIDDEN_FIELDS, *config.forbidden_fields, *scanner.config.forbidden_keys)
            )
        )

    def masked(self, prediction: Any) -> tuple[Any, list[str]]:
        """The prediction without the forbidden values, and the path of each."""
        found: list[str] = []
        return self._masked(prediction, "", found), self.scanner.masked(list(dict.fromkeys(found)))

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
