"""Tell keys and passwords from the code and placeholders that stand where they would.

Each public function returns where the finding ends, or None if the match is no finding.
"""

import re
from urllib.parse import unquote

from goldcase.core.privacy.emails import is_reserved
from goldcase.core.privacy.surroundings import Match, text_after, text_before

_RANDOM = re.compile("[0-9]|[a-z][A-Z]|^A[KS]IA")
_TEMPLATE = re.compile(
    r"(?:[$#]?\{.*\}|\$\(.*\)|<.*>|%\w+%|%(?:\(\w+\))?s|\$[A-Z_][A-Z0-9_]*)[).]*"
    r"|(?:[$#]\{|\{\{?|\$\()[A-Za-z_][\w.]*|\$[A-Za-z_>-]+|[*xX.…•_-]+"
    r"|.*(?:[xX]{8}|\*{4}|(?i:your[_-]?(?:\w{1,20}[_-])?(?:api|key|token|secret|password))).*"
)
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_WORDS_ONLY = re.compile(r"[._-]*(?:(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}(?![a-z]))[._-]*+)++[0-9]?")
_PLACEHOLDER_WORDS = frozenset(
    "password passwd pass pwd secret key token credential credentials "
    "changeme example placeholder dummy redacted mypassword mypass".split()
)
_NAME = r"[A-Za-z_]\w*"
_CALL_OR_INDEX = re.compile(
    rf"{_NAME}(?:(?:\??\.|::|->){_NAME})*(?:\((?:.*\)|.*,(?:\r?\n|\Z)|\s|[\"'])|\[.*\]|<\w+>)"
)
_ATTRIBUTE = re.compile(
    rf"(?:self|this|args|config|settings|process|os|req|request)(?:\.{_NAME})+"
    r"|[A-Za-z_]+(?:\??\.[A-Za-z_]+)+"
)
_VARIABLE = re.compile(r"[a-z_]+(?:[A-Z][a-z]+)+|[a-z]+(?:_[a-z]+)+_?[0-9]{0,2}")
# Up to the END line, or for a key that was cut short, to the end of its string or list of lines.
_KEY_BODY = re.compile(
    r"""[^{}\[\]]{0,20000}?-----END|[^"']*(?:["'][\s,+]*["'][A-Za-z0-9+/]{40,}\s*)*"""
)


def private_key(match: Match) -> int | None:
    """Accept a BEGIN line only if a key follows it, unlike in code that looks for one."""
    body = _KEY_BODY.match(match.string, match.end())
    return body.end() if body and re.search("[A-Za-z0-9+/]{16}", body[0]) else None


def prefixed_key(match: Match) -> int | None:
    """Accept a key with a known prefix, unless it is all x or words, as in sk-learn-estimators."""
    is_inside = re.search(r"[0-9A-Za-z]\Z", text_before(match))
    is_key = _RANDOM.search(match[0]) and not _TEMPLATE.fullmatch(match[0])
    return match.end() if is_key and not is_inside else None


def assigned_secret(match: Match) -> int | None:
    """Accept a random-looking value after a word for a secret."""
    value = match[1]
    is_other = not _RANDOM.search(value) or _is_placeholder(value) or _is_code(match)
    return None if is_other else match.end()


def url_password(match: Match) -> int | None:
    """Accept a URL's password, unless it is a placeholder or a plain word at a reserved domain."""
    value, host = match[1], re.split(r"[^\w.-]", text_after(match))[0]
    is_port = re.match("[0-9]+[?#,]", value)
    is_example = value.isalpha() and not _RANDOM.search(value) and is_reserved(host)
    is_other = is_port or (is_example and host != "localhost") or _is_placeholder(value)
    return None if is_other else match.end(1)


def _is_placeholder(value: str) -> bool:
    """Return whether `value` is a template's slot, or names the secret, as newPassword does."""
    if _TEMPLATE.fullmatch(unquote(value)):
        return True
    name = value.rstrip(").")
    words = {word.lower() for word in _WORD.findall(name)}
    return bool(_WORDS_ONLY.fullmatch(name) and words & _PLACEHOLDER_WORDS)


def _is_code(match: Match) -> bool:
    lead = match.string[match.start() : match.start(1)]
    if lead[-1] in "\"'“‘":
        return False
    value = match[1].lstrip("=")  # the rest of a comparison
    name, rest = value.rstrip(")}"), value + text_after(match)
    is_statement = lead.endswith(" = ") or rest[len(name) :].startswith(")") or value != match[1]
    return bool(
        _CALL_OR_INDEX.match(rest)
        or _ATTRIBUTE.fullmatch(name)
        or (is_statement and _VARIABLE.fullmatch(name))
    )
