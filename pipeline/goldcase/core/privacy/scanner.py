"""Scan, mask and redact JSON values by the rules of `[privacy]`."""

import json
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any, NamedTuple

from goldcase.core.config.privacy import PrivacyConfig
from goldcase.core.privacy.allowances import Allowances
from goldcase.core.privacy.decoding import plain_text
from goldcase.core.privacy.detectors import DETECTORS, Opacity
from goldcase.core.privacy.json_text import FORBIDDEN, forbidden_key_detectors
from goldcase.core.privacy.keys import lead_in, letters, opacity_of
from goldcase.core.privacy.masks import plain_mask, replaced, tagged_mask
from goldcase.core.privacy.text import Found, find

LONG_NUMBERS = 10**6, 10**18


class Hit(NamedTuple):
    path: str
    kind: str
    value: str  # decoded, so that it is the same however it was escaped


class Scanner:
    """Without a `key` it raises NoPseudonymKey for a pseudonym. By default nothing is allowed."""

    def __init__(
        self, config: PrivacyConfig, key: str | None, allowances: Allowances | None = None
    ) -> None:
        self.config, self.key = config, key
        self.allowances = allowances or Allowances([], {})
        self._tagged = partial(tagged_mask, key)
        keys = [*config.forbidden_keys, *config.redact_keys]
        self._redacted, self._forbidden = (
            set(map(letters, config.redact_keys)),
            set(map(letters, keys)),
        )
        self.detectors = (*DETECTORS, *forbidden_key_detectors(self._forbidden))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Scanner, (self.config, self.key, self.allowances)

    @property
    def settings(self) -> object:
        """Return all that its results depend on, for a key of the cache."""
        allowed = {name: sorted(values) for name, values in self.allowances.values.items()}
        return self.config.model_dump(), self.key, allowed

    def forbids(self, key: str) -> bool:
        return letters(key) in self._forbidden

    def findings(self, value: Any, path: str, key: str) -> Iterator[Hit]:
        """Yield each finding in the value of `key`, which stands at `path`."""
        if self.forbids(key) and _holds_something(value):
            yield Hit(path, FORBIDDEN, json.dumps(value, sort_keys=True))
        elif isinstance(value, dict):
            for name, inner in value.items():
                in_name = self._spans(name, key="")
                inner_path = f"{path}.{replaced(name, in_name)}"
                yield from (Hit(inner_path, kind, name[start:end]) for start, end, kind in in_name)
                yield from self.findings(inner, inner_path, name)
        elif isinstance(value, list):
            for at, inner in enumerate(value):
                yield from self.findings(inner, f"{path}.{at}", key)
        elif text := scannable(value, key):
            yield from (
                Hit(path, kind, plain_text(text[start:end]))
                for start, end, kind in self._spans(text, key)
            )

    def allows(self, source: str, key: str, value: Any, case_ids: Collection[str] = ()) -> bool:
        """Return whether an allowance covers this field, and every finding in its value."""
        if not self.allowances.covering(source, key, case_ids):
            return False
        hits = self.findings(value, key, key)
        return None not in [
            self.allowances.reason(source, key, hit.value, case_ids) for hit in hits
        ]

    def masked(self, value: Any, key: str = "", spared: str = "") -> Any:
        """With each finding replaced by its kind, but for those that are in the text `spared`."""
        if self.forbids(key) and _holds_something(value) and not isinstance(value, bool):
            return plain_mask(FORBIDDEN, "")
        if isinstance(value, dict):
            return {
                self._masked_text(name, "", spared, self._tagged): self.masked(inner, name, spared)
                for name, inner in value.items()
            }
        if isinstance(value, list):
            return [self.masked(inner, key, spared) for inner in value]
        text = scannable(value, key)
        mask = self._tagged if opacity_of(key) is Opacity.REFERENCE else plain_mask
        shown = self._masked_text(text, key, spared, mask)
        return value if shown == text else shown

    def pseudonym(self, identifier: str, key: str = "case_id") -> str:
        whole = [Found(0, len(identifier), FORBIDDEN)] if self.forbids(key) else []
        return replaced(identifier, whole or self._spans(identifier, key), self._tagged)

    def without(self, value: Any, *, forbidden_too: bool = False) -> Any:
        """Without the `redact_keys`, at any depth."""
        names = self._forbidden if forbidden_too else self._redacted
        if names and isinstance(value, dict):
            kept = ((key, inner) for key, inner in value.items() if letters(key) not in names)
            return {key: self.without(inner, forbidden_too=forbidden_too) for key, inner in kept}
        if names and isinstance(value, list):
            return [self.without(inner, forbidden_too=forbidden_too) for inner in value]
        return value

    def _masked_text(
        self, text: str, key: str, spared: str, mask: Callable[[str, str], str]
    ) -> str:
        spans = [at for at in self._spans(text, key) if text[at.start : at.end] not in spared]
        return replaced(text, spans, mask)

    def _spans(self, text: str, key: str) -> list[Found]:
        lead = lead_in(key)
        spans = find(lead + text, opacity_of(key), self.detectors)
        return [Found(max(at.start - len(lead), 0), at.end - len(lead), at.kind) for at in spans]


def _holds_something(value: Any) -> bool:
    return value not in (None, "", [], {})


def scannable(value: Any, key: str) -> str:
    """A round number is an amount, unless its key says otherwise."""
    is_long = isinstance(value, int | float) and LONG_NUMBERS[0] <= value < LONG_NUMBERS[1]
    if is_long and value == int(value) and (value % 100_000 or lead_in(key)):
        return str(int(value))
    return value if isinstance(value, str) else ""
