"""Define the patterns that find personal data and secrets in decoded text.

Each pattern is valid both in Python and in polars, which uses it to skip clean cells. Any check
that needs to look around a match, or to compute, therefore goes in the detector's `end`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

from goldcase.core.privacy import credentials, emails, phones
from goldcase.core.privacy.decoding import HYPHENS, INVISIBLE, SPACES, Decoded
from goldcase.core.privacy.phones import PHONE_WORD
from goldcase.core.privacy.surroundings import Match


class Opacity(IntEnum):
    """Ranks how likely a value's digits are to be machine-made, judging by the value's key."""

    PROSE = 0
    ANSWER = 1  # prose, unless all of it is one number
    CODE = 2  # an id, a time or an amount
    REFERENCE = 3  # it ties tables together, so it must not be masked on a chance match


@dataclass(frozen=True)
class Detector:
    kind: str
    pattern: str  # the finding is its first group, or else all of it
    end: Callable[[Match], int | None] = lambda match: match.end()  # None if it is no finding
    up_to: Opacity = Opacity.REFERENCE
    # In place of `end`, for a value whose span depends on how its quotes were escaped.
    extent: Callable[[Decoded, int], tuple[int, int] | None] | None = None


SECRET_WORD = r"(?:(?:api|access|secret|auth|private)[_ -]?(?:key|token)|secret|password|passwd)"

# These may separate a number from the word before it, or its groups of digits from each other.
_BREAKS = f"{INVISIBLE}\u2013\u2014\u2015-"
_GAP = f"[ {_BREAKS}]"
_DIGITS_AND_GAPS = f"[0-9 ().{_BREAKS}]"
_QUOTES = "\"'“”‘’"

_API_KEYS = (
    r"sk-[A-Za-z0-9_-]{20,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"A[KS]IA[A-Z0-9]{16}",
    r"(?:gh[pousr]|github_pat|hf|npm|gsk|lsv2)_[A-Za-z0-9_]{30,}",
    r"(?:xox[abprs]|glpat)-[A-Za-z0-9_-]{16,}",
    r"AIza[A-Za-z0-9_-]{35}",
    r"LTAI[A-Za-z0-9]{12,20}",
    r"eyJ[A-Za-z0-9_-]{8,500}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}",
)
_MOBILE = "1(?:[38][0-9]|4[5-9]|[59][0-35-9]|6[2567]|7[0-8])"
_ASSIGNED = rf"[{_QUOTES}]?[ \t]*[:=][ \t]*(?:\r?\n)?[{_QUOTES}]?"

# Typographic spaces and hyphens count as they are, so that clean prose need not be decoded.
_HYPHEN = f"{HYPHENS}\u2013-"
_FINDING_HINTS = (
    rf"""@|["'][ \t\r\n{SPACES}]*:|[{_HYPHEN}]{{5}}|(?i:passw)|密码"""
    f"|[A-Za-z0-9_.+/=~{_HYPHEN}]{{16}}"
)
_SEVEN_DIGITS = f"[0-9](?:[ ().{SPACES}{HYPHENS}{_BREAKS}]*[0-9]){{6}}"


def worth_a_look(opacity: Opacity) -> str:
    """Return a cheap pattern that matches every text with a finding, and little other text."""
    is_reference = opacity is Opacity.REFERENCE
    return f"{_FINDING_HINTS}|" + (rf"\+[1-9]|(?i:{PHONE_WORD})" if is_reference else _SEVEN_DIGITS)


DETECTORS = (
    Detector("secret", r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----", credentials.private_key),
    Detector("secret", "|".join(_API_KEYS), credentials.prefixed_key),
    Detector(
        "secret",
        rf"(?i:{SECRET_WORD}{_ASSIGNED}|bearer )([A-Za-z0-9_.+/=~-]{{16,}})",
        credentials.assigned_secret,
    ),
    Detector(
        "secret",
        rf"(?i:password|passwd|密码){_ASSIGNED}([!#-&(-+\-./0-9<-Z^-z~]{{8,}})",
        credentials.assigned_secret,
    ),
    Detector("secret", r'://[A-Za-z0-9_.%-]{0,64}:([^ \t\r\n"/@:]{3,})@', credentials.url_password),
    Detector(
        "email",
        r"(?:[A-Za-z0-9À-ɏ_.+-]{1,64}|[一-鿿]{1,4})@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}",
        emails.personal_address,
    ),
    Detector(
        "national_id",
        f"[1-8][0-9]{{5}}{_GAP}?(?:19|20)[0-9]{{6}}{_GAP}?[0-9]{{3}}[0-9Xx]",
        phones.resident_id,
        Opacity.CODE,
    ),
    Detector("phone", rf"\+[1-9]{_DIGITS_AND_GAPS}{{6,22}}[0-9]", phones.valid_number),
    Detector(
        "phone",
        f"(?:(?:00)?86{_GAP}?)?{_MOBILE}{_GAP}?[0-9]{{4}}{_GAP}?[0-9]{{4}}",
        phones.standalone_number,
        Opacity.ANSWER,
    ),
    Detector(
        "phone",
        rf"(?:\(0[0-9]{{2,3}}\) ?|0[0-9]{{2,3}}{_GAP})[0-9]{{2,4}}{_GAP}?[0-9]{{4}}"
        rf"(?:{_GAP}[0-9]{{3,4}})?",
        phones.landline,
        Opacity.ANSWER,
    ),
    Detector(
        "phone",
        rf"(?:1[. {_BREAKS}])?(?:\([2-9][0-9]{{2}}\){_GAP}?[0-9]{{3}}[. {_BREAKS}]"
        rf"|[2-9][0-9]{{2}}[.{_BREAKS}][0-9]{{3}}[.{_BREAKS}])[0-9]{{4}}",
        phones.standalone_number,
        Opacity.ANSWER,
    ),
    Detector(
        "phone",
        rf"(?i:{PHONE_WORD}(?:[_ ]?(?:number|no|号码|码))?(?: is)?)"
        rf"(?:[{_QUOTES}:=. \t是为]{{0,6}}|: ?\r?\n)([0-9(]{_DIGITS_AND_GAPS}{{5,18}}[0-9])",
        phones.labelled_number,
    ),
)
