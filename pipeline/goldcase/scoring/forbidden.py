"""Find the keys that a prediction may not have, and keep their values out of the run."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from goldcase.config.scoring import ScoringConfig
from goldcase_schemas.predictions import FORBIDDEN_FIELDS

MASK = "[forbidden]"


class ForbiddenFields:
    def __init__(self, config: ScoringConfig) -> None:
        self._allowed = tuple(map(_words, config.allowed_fields))
        self._forbidden = tuple(map(_words, (*FORBIDDEN_FIELDS, *config.forbidden_fields)))

    def masked(self, prediction: Any) -> tuple[Any, list[str]]:
        """The prediction without the forbidden values, and the path of each."""
        found: list[str] = []
        return self._masked(prediction, "", found), list(dict.fromkeys(found))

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
        words = _words(key)
        # work_email is an address, but has_email = true gives none away.
        matches = words in self._forbidden or (
            words.endswith(self._forbidden) and not isinstance(value, bool)
        )
        return matches and not words.endswith(self._allowed)


@lru_cache(maxsize=4096)
def _words(key: str) -> str:
    """The same for providerIds, "Provider ID" and provider_id2; each word follows a space."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+", " ", unicodedata.normalize("NFKC", key))
    return " " + re.sub(r"(?<=ss)es$|(?<!s)s$", "", spaced.strip().rstrip("0123456789 ").casefold())
