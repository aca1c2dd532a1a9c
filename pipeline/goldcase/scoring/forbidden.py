"""Find the keys and contact details that a prediction may not have, and mask them."""

import json
import re
from typing import Any

from goldcase.core.config.scoring import ScoringConfig
from goldcase.core.data_formats import compact_json
from goldcase.core.names import fold
from goldcase.core.privacy.decoding import plain_text
from goldcase.core.privacy.keys import words
from goldcase.core.privacy.scanner import Scanner
from goldcase_schemas.vocabulary import FORBIDDEN_FIELDS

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

    def masked(
        self, prediction: Any, spared: str, given: str = "", gold: str = ""
    ) -> tuple[Any, list[str]]:
        """Return the prediction with its private values masked, and where the forbidden ones were.

        A value that is in the text `spared` is neither masked nor forbidden, and one that is in
        `given` is only masked. A key that the JSON text `gold` has is allowed.
        """
        places: list[str] = []
        prediction = self._mask_keys(prediction, "", places, gold, given)
        findings = list(self.scanner.findings(prediction, "", ""))
        if not (findings or places):
            return prediction, []
        for path, kind, value in findings:
            place = re.sub(r"\.\d+(?=\.|$)", "[]", path).removeprefix(".")
            is_allowed = words(place.rpartition(".")[2]).endswith(self._allowed)
            is_given = value == json.dumps(MASK) or _comparable(value, kind) in _comparable(
                plain_text(f"{spared}\n{given}")
            )
            if kind != "secret" and not (is_allowed or is_given):
                places.append(f"{place} ({kind})".strip())
        masked = self.scanner.masked(prediction, spared=spared)
        return masked, self.scanner.masked(list(dict.fromkeys(places)))

    def _mask_keys(self, value: Any, path: str, places: list[str], gold: str, given: str) -> Any:
        if isinstance(value, list):
            return [self._mask_keys(item, f"{path}[]", places, gold, given) for item in value]
        if not isinstance(value, dict):
            return value
        kept = {}
        for key, inner in value.items():
            inner_path = f"{path}.{key}" if path else key
            if self._forbids(key, inner) and f"{compact_json(key)}:" not in gold:
                if f"{compact_json(key)}:{compact_json(inner)}" not in given:
                    places.append(inner_path)
                kept[key] = MASK
            else:
                kept[key] = self._mask_keys(inner, inner_path, places, gold, given)
        return kept

    def _forbids(self, key: str, value: Any) -> bool:
        name = words(key)
        # work_email is an address, but has_email = true gives none away.
        matches = name in self._forbidden or (
            name.endswith(self._forbidden) and not isinstance(value, bool)
        )
        return matches and not name.endswith(self._allowed)


def _comparable(text: str, kind: str = "") -> str:
    """Return `text` without case or punctuation, and a phone number without its country code.

    A scorer may write a value from its input in its own way.
    """
    bare = re.sub(r"[^\w@]", "", fold(text))
    return bare[-_NATIONAL_DIGITS:] if kind == "phone" else bare
