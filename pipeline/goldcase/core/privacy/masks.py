"""Replace the findings in a piece of text by masks or pseudonyms."""

import hashlib
import re
import secrets
from collections.abc import Callable, Sequence

from goldcase.core.privacy.json_text import with_replacements
from goldcase.core.privacy.text import Span
from goldcase_schemas.vocabulary import FINDINGS

TAG = re.compile(rf"\[({'|'.join(FINDINGS)}) [0-9a-f]{{10}}\]")


class NoPseudonymKey(Exception):
    """Raised when a pseudonym is needed and the workspace has no key yet."""


def new_key() -> str:
    return secrets.token_hex(16)


def plain_mask(kind: str, value: str) -> str:
    return f"[{kind}]"


def tagged_mask(key: str | None, kind: str, value: str) -> str:
    """Return a pseudonym, which keeps ids distinct. Only the key's holder can test a guess."""
    if key is None:
        raise NoPseudonymKey
    digest = hashlib.sha256((key + value).encode(errors="replace")).hexdigest()
    return f"[{kind} {digest[:10]}]"


def mask_spans(
    text: str, spans: Sequence[Span], mask: Callable[[str, str], str] = plain_mask
) -> str:
    return with_replacements(
        text, ((start, end, mask(kind, text[start:end])) for start, end, kind in spans)
    )
