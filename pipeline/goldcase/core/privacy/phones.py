"""Tell phone and id numbers from the other digits that their patterns match.

Each public function returns where the finding ends, or None if the match is no finding.
"""

import re
from datetime import date

from goldcase.core.privacy.surroundings import Match, text_after, text_before

_OPERAND = r"[($]*[-\u2013]?[0-9]+(?:[,.][0-9]+)*[)!%]*"
_SIGN = r"(?:\*\*|//|==|<<|>>|[-\u2013+*/×÷^=≈])"
# Spaced on both sides or on neither, unlike a bullet or Markdown's bold.
_OPERATOR = rf"(?:{_SIGN}| (?:{_SIGN}|[x%]|mod|[t\t]imes|\\cdot|plus|minus|divided by) )"
_LEFT = re.compile(rf"(?<![0-9A-Za-z_])(?:{_OPERAND}{_OPERATOR})+[($-]*\Z")
_RIGHT = re.compile(rf"\)*(?:{_OPERATOR}{_OPERAND})+")
# A hyphen, a slash or a plus may only separate numbers, and an equals sign may only label one.
_ONLY_IN_ARITHMETIC = re.compile(r"[*×÷^≈a-z]|<<|>>|==| % |[-+/!)].*=|=.*[-+/]")
_SHORT_ADDEND = re.compile(r"(?<![0-9])[0-9]{1,6} \+ #|# ?\+ ?[0-9]{1,6}(?![0-9]| [0-9(])")

_QUANTITY = (
    "answer|result|total|sum|product|equals?|size|bytes|count|amount|length|offset|limit"
    "|max|min|seed|modulus|timestamp|return"
)
# Decoding takes the start of LaTeX's \boxed and \times for an escape.
_NAMED_AS_QUANTITY = re.compile(
    rf"""(?:(?<![A-Za-z])(?i:{_QUANTITY})(?:_[A-Z_]+)?(?: is| of)?["']? ?[:=]?"""
    r"|(?:答案|结果|等于|总和|乘积)[是为]?:?|\b[a-z] = |[=!<>]=|[b\x08]oxed\{"
    r"|[a-z_]\.[a-z_]\w*\((?:[^()\n]*,)?) ?\Z"  # the last is an argument of a method
)
_ABOUT_CONTACT = re.compile(r"(?i)(?:phone|mobile|sms|call|dial|contact|电话|手机|联系).*\Z")
_UNIT = re.compile(r" (?:bytes|bits|ms|ns|(?:milli|micro|nano)?seconds|dollars)\b| ?字节")

PHONE_WORD = r"(?:tel|telephone|phone|mobile|cell|whatsapp|电话|手机号?|座机)"

_PROVINCES = re.compile("1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5]|71|8[1-3]")
_INSIDE_A_TOKEN = re.compile(
    r"(?:[0-9A-Za-z_#$¥€£]|[0-9]\.|[A-Za-z][0-9A-Za-z]*[/-]"
    r"|%[0-9A-F]{2}\+"  # in a query string, which is judged once it is decoded
    r"|(?i:单号|流水号|order(?: id| no| number)?)[ :#.是为]{0,3})\Z"
)
_AFTER_A_CONTACT_WORD = re.compile(
    rf"(?i)(?:{PHONE_WORD}|wx|vx|wechat|wa\.me|1[0-9]{{10}}(?=/))[_/-]?\Z"
)
_TOKEN_CONTINUES = re.compile(r"[0-9A-Za-z_]|\.0*[1-9]|-[0-9a-f]{4}\b| ?[元万亿]|美元")
_A_DATE = re.compile(r"(?:19|20)[0-9]{2}([-. ]?)(?:0[1-9]|1[0-2])\1[0-3][0-9](?![0-9])")
_ROUND = re.compile("[0-9]+00000")
_FILLER = re.compile(r"0?1234567890?|([0-9])\1+")
_FRACTION = re.compile(r"(?:0|[0-9]{5,})\.[0-9]+")
# +1.4155550132 is how a domain's record has a phone number, so not every dot is a decimal point.
_SIGNED_DECIMAL = re.compile(
    r"\+(?:[0-9]{1,3}\.(?:[0-9]{5,8}(?![0-9])|[0-9]{11})|[0-9]{5,}\.0*[1-9][0-9]*(?![0-9.]))"
)
_HUNK_HEADER = re.compile(r"^@@ -[0-9]", re.MULTILINE)


def is_arithmetic(match: Match, end: int) -> bool:
    """Return whether the digits from the match's start to `end` are a term or a named quantity."""
    before, after = text_before(match), text_after(match, end)
    number = match.string[match.start() : end]
    is_named = _NAMED_AS_QUANTITY.search(before) and not _ABOUT_CONTACT.search(before)
    if number.isdecimal() and (is_named or _UNIT.match(after)):
        return True
    if not re.fullmatch("[0-9]+(?:[-\u2013][0-9]+)*", number):
        return False
    left, right = _LEFT.search(before), _RIGHT.match(after)
    term = "#" if number.isdecimal() else "#-#"
    expression = (left[0] if left else "") + term + (right[0] if right else "")
    return bool(_ONLY_IN_ARITHMETIC.search(expression) or _SHORT_ADDEND.search(expression))


def standalone_number(match: Match, end: int | None = None) -> int | None:
    """Accept digits unless they are part of a hash, ref, decimal, amount or calculation."""
    before, end = text_before(match), end or match.end()
    if _TOKEN_CONTINUES.match(match.string, end):
        return None
    if _AFTER_A_CONTACT_WORD.search(before):
        return end
    # Bare digits in a path are an id. A plus, hyphens or a resident's check digit say otherwise.
    if re.search(r"[A-Za-z][0-9A-Za-z]*/\Z", before) and not re.fullmatch("[0-9]{1,17}", match[0]):
        return end
    return None if _INSIDE_A_TOKEN.search(before) or is_arithmetic(match, end) else end


def landline(match: Match) -> int | None:
    """Accept a valid landline number, unless its area code is a time zone offset such as +0800."""
    return None if re.search(r"(?:\+|:[0-9]{2} ?-)\Z", text_before(match)) else valid_number(match)


def valid_number(match: Match) -> int | None:
    """Accept the longest leading groups of digits that make a phone number."""
    import phonenumbers

    typed = match[0]
    if _SIGNED_DECIMAL.match(typed) or re.match(rf"\+(?=[0-9]{{4}}-){_A_DATE.pattern}", typed):
        return None
    numbers = {}
    for group in reversed(list(re.finditer("[0-9]+", typed))):
        try:
            numbers[match.start() + group.end()] = phonenumbers.parse(typed[: group.end()], "CN")
        except phonenumbers.NumberParseException:
            continue
    ends = [end for end, number in numbers.items() if phonenumbers.is_valid_number(number)]
    if _starts_with_country_code(match):  # evidence enough for a range too new to be listed
        fits = phonenumbers.ValidationResult.IS_POSSIBLE
        reason = phonenumbers.is_possible_number_with_reason
        ends += [end for end, number in numbers.items() if reason(number) == fits]
    return next((end for end in ends if standalone_number(match, end)), None)


def labelled_number(match: Match) -> int | None:
    """Accept any number of 7 to 15 digits that follows a word such as "phone"."""
    is_whole_word = not (match[0][0].isascii() and re.search(r"[A-Za-z]\Z", text_before(match)))
    digits = re.sub("[^0-9]", "", match[1])
    is_other = (
        _A_DATE.match(match[1])
        or _ROUND.fullmatch(match[1])
        or _FRACTION.match(match[1].removesuffix(".0"))
        or _FILLER.fullmatch(digits)
        or _TOKEN_CONTINUES.match(match.string, match.end())
    )
    return match.end() if is_whole_word and 7 <= len(digits) <= 15 and not is_other else None


def resident_id(match: Match) -> int | None:
    """Accept a GB 11643 number: a province, a date of birth and an ISO 7064 check digit."""
    code = re.sub("[^0-9X]", "", match[0].upper())
    try:
        date.fromisoformat(code[6:14])
    except ValueError:
        return None
    values = (10 if digit == "X" else int(digit) for digit in reversed(code))
    checks = sum(value << place for place, value in enumerate(values)) % 11 == 1
    return standalone_number(match) if checks and _PROVINCES.match(code) else None


def _starts_with_country_code(match: Match) -> bool:
    """Return whether a leading plus begins a country code, not a binary number or a diff's line."""
    if not match[0].startswith("+") or re.fullmatch(r"\+[01]+", match[0]):
        return False
    starts_line = text_before(match).endswith("\n")
    return not (starts_line and _HUNK_HEADER.search(match.string, 0, match.start()))
