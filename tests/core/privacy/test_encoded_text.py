"""Escapes, typography and percent-encoding hide no finding, from Python or from polars."""

import json
import random
from urllib.parse import quote, quote_plus

import polars as pl
import pytest

from goldcase.core.config.privacy import PrivacyConfig
from goldcase.core.privacy.detectors import DETECTORS
from goldcase.core.privacy.json_text import forbidden_key_detectors, with_replacements
from goldcase.core.privacy.keys import opacity_of
from goldcase.core.privacy.prefilter import are_suspect, may_have_findings, with_findings
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.privacy.text import find

WITH_KEYS = (*DETECTORS, *forbidden_key_detectors(["wechatid", "微信号", "имя"]))
KEY = "sk-" + "a1B2" * 8
PEM = "-----BEGIN PRIVATE KEY-----\n" + "TWFkZSB1cA" * 6
VALUES = [
    ("secret", KEY),
    ("phone", "415-555-0132"),
    ("phone", "+33 1 23 45 67 89"),
    ("phone", "13812345678"),
    ("phone", "１３８１２３４５６７８"),
    ("email", "josé@gullwing-maps.com"),
    ("email", "张三@gullwing-maps.cn"),
    ("national_id", "11010519491231002X"),
]
ENCODINGS = {
    "json": json.dumps,
    "json twice": lambda text: json.dumps(json.dumps(text)),
    "json thrice": lambda text: json.dumps(json.dumps(json.dumps(text))),
    "repr": repr,
    "ascii": ascii,
    "repr of json": lambda text: repr(json.dumps(text)),
    "percent": quote,
    "form": quote_plus,
    "percent twice": lambda text: quote(quote(text)),
    "percent of json": lambda text: quote(json.dumps(text)),
    "json of percent": lambda text: json.dumps(quote(text)),
}


def masked(text):
    found = find(text, detectors=WITH_KEYS)
    return with_replacements(text, [(start, end, f"[{kind}]") for start, end, kind in found])


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
def test_only_the_encoded_value_is_masked(encode):
    for kind, value in VALUES:
        for frame in ["Here:\n{}\nbye", "a\t{}", 'say "{}"', "好，{}。", "📞{}", "a\u00a0{}"]:
            expected = encode(frame.format("MASK")).replace("MASK", f"[{kind}]")
            assert masked(encode(frame.format(value))) == expected


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
@pytest.mark.parametrize(
    ("frame", "value", "kind"),
    [
        ("电话：{}", "62345678", "phone"),
        ("Phone:\n{}", "4155550119", "phone"),
        ('{{"password": "{}"}}', "Tr0ub4dor&3", "secret"),
        ("密码:\t{}", "Tr0ub4dor", "secret"),
        ('{{"微信号": "{}", "a": 1}}', 'gull \\"w\\" 7', "forbidden_key"),
        ("{{'wechat_id': '{}', 'a': 1}}", "gull", "forbidden_key"),
    ],
)
def test_an_encoded_word_still_announces_its_value(encode, frame, value, kind):
    expected = encode(frame.format("MASK")).replace("MASK", f"[{kind}]")
    assert masked(encode(frame.format(value))) == expected


@pytest.mark.parametrize("hyphen", "\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d")
def test_typographic_hyphens(hyphen):
    text = f"415-555-0132, 138-1234-5678, {KEY}, ana@gullwing-maps.com".replace("-", hyphen)
    assert masked(text) == masked(json.dumps(text))[1:-1] == "[phone], [phone], [secret], [email]"


@pytest.mark.parametrize("space", "\u00a0\u2002\u2007\u2009\u200a\u202f\u3000\u200b\u2060\u00ad")
def test_typographic_and_invisible_spaces(space):
    text = "ring (415) 555-0132,+1 415 555 0132,ring 138 1234 5678".replace(" ", space)
    assert masked(text) == f"ring{space}[phone],[phone],ring{space}[phone]"


@pytest.mark.parametrize("encode", ENCODINGS.values(), ids=ENCODINGS)
def test_encoding_makes_no_finding_of_harmless_text(encode):
    text = "import a\n@app.post\nana@example.com 2^34 = 17179869184 cand-13812345678"
    assert find(encode(text)) == []


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"a": 13812345678, "b": [1, 13812345678.0]}, {"a": "[phone]", "b": [1, "[phone]"]}),
        ({"a": "ring: 13812345678, ok", "b": 1}, {"a": "ring: [phone], ok", "b": 1}),
        ({"a": "c:\\", "b": 13812345678}, {"a": "c:\\", "b": "[phone]"}),
        ({"a": PEM, "b": 1}, {"a": "[secret]", "b": 1}),
        ({"wechat_id": 'a", "b', "b": 1}, {"wechat_id": "[forbidden_key]", "b": 1}),
        ({"wechat_id": -7.5, "b": 1}, {"wechat_id": "[forbidden_key]", "b": 1}),
        ({"wechat_id": {"a": ["}"], "c": {}}, "b": 1}, {"wechat_id": "[forbidden_key]", "b": 1}),
        ({"wechat_id": "", "微信号": [], "имя": None}, None),
    ],
)
def test_masked_json_is_still_json(value, expected, indent, depth):
    text, expected = value, expected or value
    for _ in range(depth):
        text, expected = (json.dumps(value, indent=indent) for value in (text, expected))
    assert masked(text) == masked(expected) == expected


def disguised(draw, text):
    """Spell a few characters, or many, in some other way."""
    spellings = draw.sample(
        [
            lambda char: f"\\u{ord(char):04x}",
            lambda char: f"\\\\u{ord(char):04X}",
            lambda char: ascii(char)[1:-1],
            lambda char: json.dumps(char)[1:-1],
            lambda char: "%" + char.encode().hex("%"),
            lambda char: quote_plus(quote_plus(char)),
            lambda char: chr(ord(char) + 0xFEE0) if "!" <= char <= "~" else char,
            lambda char: char + draw.choice("\u200b\u00ad\ufeff"),
            lambda char: draw.choice("\u2011\u2013\u2014\u2212") if char == "-" else char,
            lambda char: draw.choice("\u00a0\u202f\u3000") if char == " " else char,
            lambda char: {"i": "\u0131", "s": "\u017f", "k": "\u212a"}.get(char, char.upper()),
        ],
        k=2,
    )
    share = draw.choice([0, 0.05, 0.3, 1])
    return "".join(draw.choice(spellings)(char) if draw.random() < share else char for char in text)


@pytest.mark.parametrize("key", ["said", "answer", "order_id", "task_id"])
def test_no_prefilter_passes_over_a_finding(key):
    scanner = Scanner(PrivacyConfig(), "key")
    scanner.detectors = WITH_KEYS
    pieces = [value for _, value in VALUES] + [
        *(PEM, "电话 6234567", "mobile 555 0142", "密码:Hunter22", "password=Tr0ub4dor"),
        *("api key: 0a1b-2c3d-4e5f-6a7b", "://a:中文密@db", "(021) 6234 5678"),
        *('"wechat id" :7', '"微信号":"甲"', "'ИМЯ':\n[1]"),
    ]
    noise = ["", "", "", " ", "\\", "\\n", "%", "%25", "%20", "+", "好", "\u200b", '"']
    draw, texts = random.Random(key), []
    for _ in range(2_000):
        text = draw.choice(noise) + disguised(draw, draw.choice(pieces)) + draw.choice(noise)
        texts.append(
            draw.choice([text, text, disguised(draw, text), json.dumps(text), quote(text)])
        )
    found = [text for text in texts if find(text, opacity_of(key), WITH_KEYS)]
    assert len(found) > 500
    assert set(with_findings(scanner, pl.Series(texts), key)) == set(found)
    assert are_suspect(scanner, pl.Series(found), opacity_of(key)).all()
    assert all(may_have_findings(scanner, [[text, draw.choice(noise)] for text in found]))


def test_ordinary_escapes_make_no_suspect():
    texts = [
        json.dumps({"a": 'one\n"two"\t三，四'}),
        "https://a.dev/?q=%E4%B8%89%20b",
        "3–4\u00a0kg",
    ]
    assert not are_suspect(Scanner(PrivacyConfig(), "key"), pl.Series(texts)).any()
