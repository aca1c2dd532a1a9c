"""Compare classes and labels by value, however a file spelt them."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from goldcase.core.canonical import verbatim

# Only a whole number has other spellings. 007 may be a code, and 3.10 a version.
_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]*)\.0+|-(0)\.0+")


def label_name(value: Any) -> str:
    """Return one name for 1, 1.0 and "1.0", and one for true, "True" and "TRUE"."""
    text = value.strip() if isinstance(value, str) else verbatim(value)
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return whole[1] or whole[2]
    return text.lower() if text.lower() in ("true", "false") else unicodedata.normalize("NFC", text)


def label_names(values: Iterable[Any] | None) -> list[str]:
    """Return the distinct names of some labels, sorted."""
    return sorted(set(map(label_name, values or ())))


def comparable(path: str, value: Any) -> Any:
    """Return the gold at `path` in a form that is equal for two answers that mean the same."""
    if path == "expected.labels" and isinstance(value, list):
        return label_names(value)
    if path == "expected.class" and not isinstance(value, dict | list | None):
        return label_name(value)
    return value
