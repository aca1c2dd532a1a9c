"""Scan, mask and redact JSON values by the rules of `[privacy]`."""

import json
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

from goldcase.core.config.privacy import PrivacyConfig
from goldcase.core.privacy.allowances import Allowances
from goldcase.core.privacy.decoding import plain_text
from goldcase.core.privacy.detectors import DETECTORS, Opacity
from goldcase.core.privacy.json_text import FORBIDDEN, forbidden_key_detectors
from goldcase.core.privacy.keys import compact_key, lead_in, opacity_of
from goldcase.core.privacy.masks import mask_spans, plain_mask, tagged_mask
from goldcase.core.privacy.text import Span, find

LONG_NUMBERS = 10**6, 10**18


class Hit(NamedTuple):
    path: str
    kind: str
    value: str  # decoded, so that it is the same however it was escaped


class Scanner:
    """Finds and masks personal data and secrets in JSON values.

    Without a `key`, making a pseudonym raises NoPseudonymKey. Without `allowances`, no finding is
    allowed.
    """

    def __init__(
        self, config: PrivacyConfig, key: str | None, allowances: Allowances | None = None
    ) -> None:
        self.config, self.key = config, key
        self.allowances = allowances or Allowances([], {})
        self._tagged = partial(tagged_mask, key)
        self._redacted = set(map(compact_key, config.redact_keys))
        self._forbidden = self._redacted | set(map(compact_key, config.forbidden_keys))
        self.detectors = (*DETECTORS, *forbidden_key_detectors(self._forbidden))
        self._spans_of_key = lru_cache(maxsize=4096)(partial(self._spans, key=""))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Scanner, (self.config, self.key, self.allowances)

    @property
    def settings(self) -> object:
        """Return everything that the scanner's results depend on, for use in a cache key."""
        allowed = {name: sorted(values) for name, values in self.allowances.values.items()}
        return self.config.model_dump(), self.key, allowed

    def require_key(self) -> None:
        """Raise NoPseudonymKey now, before work that could not simply be done again with a key."""
        self._tagged(FORBIDDEN, "")

    def forbids(self, key: str) -> bool:
        return compact_key(key) in self._forbidden

    def findings(self, value: Any, path: str, key: str) -> Iterator[Hit]:
        """Yield each finding in `value`, which is stored under `key` at `path`."""
        if self.forbids(key) and _is_filled(value):
            yield Hit(path, FORBIDDEN, json.dumps(value, sort_keys=True))
        elif isinstance(value, dict):
            for name, inner in value.items():
                in_name = self._spans_of_key(name)
                inner_path = f"{path}.{mask_spans(name, in_name)}"
                yield from (Hit(inner_path, kind, name[start:end]) for start, end, kind in in_name)
                yield from self.findings(inner, inner_path, name)
        elif isinstance(value, list):
            for index, inner in enumerate(value):
                yield from self.findings(inner, f"{path}.{index}", key)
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
        """Return `value` with each finding masked, except those that occur in the text `spared`."""
        if self.forbids(key) and _is_filled(value) and not isinstance(value, bool):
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
        whole = [Span(0, len(identifier), FORBIDDEN)] if self.forbids(key) else []
        return mask_spans(identifier, whole or self._spans(identifier, key), self._tagged)

    def without(self, value: Any, *, forbidden_too: bool = False) -> Any:
        """Return `value` with the `redact_keys`, or all forbidden keys, removed at any depth."""
        names = self._forbidden if forbidden_too else self._redacted
        if names and isinstance(value, dict):
            kept = ((key, inner) for key, inner in value.items() if compact_key(key) not in names)
            return {key: self.without(inner, forbidden_too=forbidden_too) for key, inner in kept}
        if names and isinstance(value, list):
            return [self.without(inner, forbidden_too=forbidden_too) for inner in value]
        return value

    def _masked_text(
        self, text: str, key: str, spared: str, mask: Callable[[str, str], str]
    ) -> str:
        spans = [
            span for span in self._spans(text, key) if text[span.start : span.end] not in spared
        ]
        return mask_spans(text, spans, mask)

    def _spans(self, text: str, key: str) -> list[Span]:
        lead = lead_in(key)
        spans = find(lead + text, opacity_of(key), self.detectors)
        return [
            Span(max(span.start - len(lead), 0), span.end - len(lead), span.kind) for span in spans
        ]


def _is_filled(value: Any) -> bool:
    return value not in (None, "", [], {})


def scannable(value: Any, key: str) -> str:
    """Return the text to scan for a string or a long whole number, and "" for any other value.

    A round number is taken for an amount, unless its key names a phone number or a secret.
    """
    is_long = isinstance(value, int | float) and LONG_NUMBERS[0] <= value < LONG_NUMBERS[1]
    if is_long and value == int(value) and (value % 100_000 or lead_in(key)):
        return str(int(value))
    return value if isinstance(value, str) else ""
