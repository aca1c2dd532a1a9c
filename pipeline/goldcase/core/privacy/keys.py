"""Infer from the name of a key what kind of value it holds."""

import re
import unicodedata
from functools import lru_cache

from goldcase.core.privacy.detectors import SECRET_WORD, Opacity
from goldcase.core.privacy.phones import PHONE_WORD

_REFERENCES = re.compile(
    r" (?:(?:case|task|record) id|.*\bref|gold target|gold identity|family|.*\bsha"
    r"|ranking|direct|related|used|pool)"
)
_CODES = re.compile(
    r".* (?:id|uuid|hash|at|time|timestamp|t|ms|count|byte|size|total|token|amount|price|revenue"
    r"|cap|valuation|funding|sale|follower|view|population)|.*(?:单号|编号|流水号|金额|市值|营收)"
)
_ANSWERS = re.compile(r".* (?:answer|result|solution|ground truth)| expected|.*(?:答案|结果)")
_CONTACTS = re.compile(r".* (?:wechat|weixin|wx) id")
_PHONE_OR_SECRET = re.compile(
    rf".* ((?:{PHONE_WORD})(?: number| no)?|{SECRET_WORD})|.*(电话|手机号?)码?"
)


@lru_cache(maxsize=4096)
def words(key: str) -> str:
    """Return `key` as lower-case words, each after a space, without a plural or a final number.

    So providerIds, "Provider ID" and provider_id2 all give " provider id".
    """
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[\W_]+", " ", unicodedata.normalize("NFKC", key))
    return " " + re.sub(r"(?<=ss)es$|(?<!s)s$", "", spaced.strip().rstrip("0123456789 ").casefold())


def compact_key(key: str) -> str:
    """Return the words of `key` without spaces, so that wechat_id and "WeChat ID" are equal."""
    return words(key).replace(" ", "")


@lru_cache(maxsize=4096)
def opacity_of(key: str) -> Opacity:
    name = words(key)
    if _REFERENCES.fullmatch(name):
        return Opacity.REFERENCE
    if _ANSWERS.fullmatch(name):
        return Opacity.ANSWER
    return (
        Opacity.CODE if _CODES.fullmatch(name) and not _CONTACTS.fullmatch(name) else Opacity.PROSE
    )


@lru_cache(maxsize=4096)
def lead_in(key: str) -> str:
    """Return the label to put before a value whose key names a phone number or a secret, or ""."""
    match = _PHONE_OR_SECRET.fullmatch(words(key))
    return f"{match[1] or match[2]}: " if match else ""
