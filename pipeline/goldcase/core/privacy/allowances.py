"""Decide which findings `[[privacy.allow]]` lets through.

An allowance covers only the values that were there when it was first used.
"""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence

from goldcase.core import limits
from goldcase.core.config.privacy import Allowance
from goldcase.core.errors import ConfigError
from goldcase.core.names import quote

# The hashes of the values that are allowed, by the key of an allowance and one of its cases.
AllowedValues = dict[str, frozenset[str]]


class Allowances:
    """Holds the allowances, and the hashes of the values that each one covers.

    An allowance that is missing from `bound` is new: it accepts every value, and records it.
    """

    def __init__(self, entries: Sequence[Allowance], bound: Mapping[str, frozenset[str]]) -> None:
        self._entries = entries
        keys = [
            _key(entry, case_id)
            for entry in entries
            if not entry.any_value
            for case_id in entry.case_id or [""]
        ]
        self._recorded = {key: bound[key] for key in keys if key in bound}
        self._new = {key: set[str]() for key in keys if key not in bound}

    @property
    def has_new(self) -> bool:
        return bool(self._new)

    @property
    def values(self) -> AllowedValues:
        return self._recorded | {key: frozenset(seen) for key, seen in self._new.items()}

    def closed(self) -> "Allowances":
        """Return a copy in which the new allowances accept only the values seen so far."""
        return Allowances(self._entries, self.values)

    def covering(self, source: str, path: str, case_ids: Collection[str] = ()) -> list[Allowance]:
        return [entry for entry in self._entries if entry.covers(source, case_ids, path)]

    def reason(
        self, source: str, path: str, value: str, case_ids: Collection[str] = ()
    ) -> str | None:
        """Return the reason why `value` is allowed at this path, or None if it is not allowed."""
        entries = self.covering(source, path, case_ids)
        reasons = [entry.reason for entry in entries if self._accepts(entry, value, case_ids)]
        return next(iter(reasons), None)

    def _accepts(self, entry: Allowance, value: str, case_ids: Collection[str]) -> bool:
        if entry.any_value:
            return True
        key = _key(entry, next((name for name in entry.case_id if name in case_ids), ""))
        if key in self._recorded:
            return _short_hash(value) in self._recorded[key]
        self._new[key].add(_short_hash(value))
        if len(self._new[key]) > limits.ALLOWED_VALUES:
            raise ConfigError(
                f"[[privacy.allow]] for {quote(entry.field)} covers more than "
                f"{limits.ALLOWED_VALUES:,} different values",
                "If nothing that this field will ever hold is private, add  any_value = true",
            )
        return True


def _key(entry: Allowance, case_id: str) -> str:
    """Return the key under which the lock keeps an allowance's values for one case.

    The reason is part of the key, so changing it allows the values that are there at that time.
    """
    return _short_hash(json.dumps([entry.source, case_id, entry.field, entry.reason]))


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
