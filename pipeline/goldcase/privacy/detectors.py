"""What counts as a finding in a piece of text.

Each pattern is valid both in Python and in polars, which uses it to pass over clean cells. So
whatever needs to look around a match, or to compute, is in the detector's `end`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from enum import IntEnum

Match = re.Match[str]


class Opacity(IntEnum):
    """How likely the digits in a value are to be a machine's, going by the key that it has."""

    PROSE = 0
    CODE = 1  # an id, a time or an amount
    REFERENCE = 2  # it ties tables together, so it must not be masked on a chance match


@dataclass(frozen=True)
class Detector:
    kind: str
    pattern: str  # the finding is its first group, or else all of it
    end: Callable[[Match], int | None] = re.Match.end  # None if it is no finding after all
    up_to: Opacity = Opacity.REFERENCE


PHONE_WORD = r"(?:tel|telephone|phone|mobile|cell|whatsapp|电话|手机号?|座机)"
SECRET_WORD = r"(?:(?:api|access|secret|auth|private)[_ -]?(?:key|token)|secret|password|passwd)"

_GAP = "[ \u00a0\u2010-\u2013-]"
_DIGITS_AND_GAPS = "[0-9 \u00a0\u2010-\u2013().-]"
_FILE_SUFFIXES = frozenset("png jpg jpeg gif svg webp js ts css json txt pdf html".split())
_PROVINCES = re.compile("1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3]")
_INSIDE_A_TOKEN = re.compile(
    r"(?:[0-9A-Za-z_#$¥€£]|[0-9]\.|[A-Za-z][0-9A-Za-z]*[/-]"
    r"|(?i:单号|流水号|order(?: id| no| number)?)[ :#.是为]{0,3})\Z"
)
_AFTER_A_CONTACT_WORD = re.compile(rf"(?i)(?:{PHONE_WORD}|wx|vx|wechat|1[0-9]{{10}}(?=/))[_/-]?\Z")
_GOES_ON = re.compile(r"[0-9A-Za-z_]|\.0*[1-9]|-[0-9a-f]{4}\b| ?[元万亿]|美元")
_A_DATE = re.compile(r"(?:19|20)[0-9]{2}([-. ]?)(?:0[1-9]|1[0-2])\1[0-3][0-9](?![0-9])")
_ROUND = re.compile("[0-9]+00000")
_LOOK_BACK = 40


def _before(match: Match) -> str:
    return match.string[max(0, match.start() - _LOOK_BACK) : match.start()]


def _alone(match: Match, end: int | None = None) -> int | None:
    """Unless the digits are part of a hash, a ref, a decimal or an amount."""
    before, end = _before(match), end or match.end()
    is_inside = _INSIDE_A_TOKEN.search(before) and not _AFTER_A_CONTACT_WORD.search(before)
    return None if is_inside or _GOES_ON.match(match.string, end) else end


def _email(match: Match) -> int | None:
    """Not logo@2x.png, recall@3.Then or git@host.com:repo."""
    name, _, domain = match[0].lower().rpartition("@")
    *others, host, suffix = domain.split(".")
    if suffix in _FILE_SUFFIXES and others and host.isalpha():  # a file named for an address
        return match.end() - len(suffix) - 1
    is_number = host.isdecimal() and len(host) < 3
    return None if suffix in _FILE_SUFFIXES or is_number or name == "git" else match.end()


def _dialled(match: Match) -> int | None:
    """The end of the longest leading groups of digits that make a phone number."""
    import phonenumbers

    typed = match[0]
    if re.match(
        r"\+[0-9]{1,3}\.[0-9]{5,8}(?![0-9])|\+[0-9]{1,3}\.[0-9]{11}", typed
    ):  # a coordinate
        return None
    numbers = {}
    for group in reversed(list(re.finditer("[0-9]+", typed))):
        try:
            numbers[match.start() + group.end()] = phonenumbers.parse(typed[: group.end()], "CN")
        except phonenumbers.NumberParseException:
            continue
    ends = [end for end, number in numbers.items() if phonenumbers.is_valid_number(number)]
    if typed.startswith("+"):  # which is evidence enough for a range that is too new to be listed
        fits = phonenumbers.ValidationResult.IS_POSSIBLE
        reason = phonenumbers.is_possible_number_with_reason
        ends += [end for end, number in numbers.items() if reason(number) == fits]
    return next((end for end in ends if _alone(match, end)), None)


def _announced(match: Match) -> int | None:
    """Any number of a phone's length, after a word for one."""
    is_whole_word = not (match[0][0].isascii() and re.search(r"[A-Za-z]\Z", _before(match)))
    has_length = 7 <= sum(map(str.isdecimal, match[1])) <= 15
    is_other = (
        _A_DATE.match(match[1])
        or _ROUND.fullmatch(match[1])
        or _GOES_ON.match(match.string, match.end())
    )
    return match.end() if is_whole_word and has_length and not is_other else None


def _resident_id(match: Match) -> int | None:
    """GB 11643: a province, a date of birth and an ISO 7064 check digit."""
    code = re.sub(_GAP, "", match[0]).upper()
    try:
        date.fromisoformat(code[6:14])
    except ValueError:
        return None
    values = (10 if digit == "X" else int(digit) for digit in reversed(code))
    checks = sum(value << place for place, value in enumerate(values)) % 11 == 1
    return _alone(match) if checks and _PROVINCES.match(code) else None


def _key(match: Match) -> int | None:
    """Not a run of words, such as sk-learn-compatible-estimators."""
    value = match[match.re.groups]
    is_random = re.search("[0-9]|[a-z][A-Z]|^A[KS]IA", value)
    is_inside = not match.re.groups and re.search(r"[0-9A-Za-z]\Z", _before(match))
    return match.end() if is_random and not is_inside else None


_KEYS = (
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
_ASSIGNED = r"""\\?["']? ?[:=] ?\\?["']?"""

_SIGNS = """@|["'] ?:|-----|(?i:passw)|密码|[A-Za-z0-9_.+/=~-]{16}"""
_SEVEN_DIGITS = "[0-9](?:[ \u00a0\u2010-\u2013().-]*[0-9]){6}"


def worth_a_look(opacity: Opacity) -> str:
    """Every finding has one of these, and little other text does."""
    is_reference = opacity is Opacity.REFERENCE
    return f"{_SIGNS}|" + (rf"\+[1-9]|(?i:{PHONE_WORD})" if is_reference else _SEVEN_DIGITS)


DETECTORS = (
    Detector("secret", r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?s:.*?)(?:-----END|$)"),
    Detector("secret", "|".join(_KEYS), _key),
    Detector("secret", rf"(?i:{SECRET_WORD}{_ASSIGNED}|bearer )([A-Za-z0-9_.+/=~-]{{16,}})", _key),
    Detector(
        "secret", rf"(?i:password|passwd|密码){_ASSIGNED}([!#-&(-+\-./0-9<-Z^-z~]{{8,}})", _key
    ),
    Detector("secret", r"://[A-Za-z0-9_.%-]{1,64}:([^ /@:]{3,64})@", lambda match: match.end(1)),
    Detector(
        "email",
        r"(?:[A-Za-z0-9À-ɏ_.%+-]{1,64}|[一-鿿]{1,4})@"
        r"(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}",
        _email,
    ),
    Detector(
        "national_id",
        f"[1-8][0-9]{{5}}{_GAP}?(?:19|20)[0-9]{{6}}{_GAP}?[0-9]{{3}}[0-9Xx]",
        _resident_id,
        Opacity.CODE,
    ),
    Detector("phone", rf"\+[1-9]{_DIGITS_AND_GAPS}{{6,22}}[0-9]", _dialled),
    Detector(
        "phone",
        f"(?:(?:00)?86{_GAP}?)?{_MOBILE}{_GAP}?[0-9]{{4}}{_GAP}?[0-9]{{4}}",
        _alone,
        Opacity.PROSE,
    ),
    Detector(
        "phone",
        rf"(?:\(0[0-9]{{2,3}}\) ?|0[0-9]{{2,3}}{_GAP})[0-9]{{2,4}}{_GAP}?[0-9]{{4}}"
        rf"(?:{_GAP}[0-9]{{3,4}})?",
        _dialled,
        Opacity.PROSE,
    ),
    Detector(
        "phone",
        r"(?:1[-. ])?(?:\([2-9][0-9]{2}\) ?|[2-9][0-9]{2}[-.])[0-9]{3}[-.][0-9]{4}",
        _alone,
        Opacity.PROSE,
    ),
    Detector(
        "phone",
        rf"(?i:{PHONE_WORD}(?:[_ ]?(?:number|no|号码|码))?(?: is)?)[\\\"':=. 是为]{{0,6}}"
        rf"([0-9(]{_DIGITS_AND_GAPS}{{5,18}}[0-9])",
        _announced,
    ),
)
