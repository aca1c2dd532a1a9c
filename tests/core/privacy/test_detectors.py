"""The detectors find personal data and secrets. Every value is invented or a published example."""

import hashlib
import random
import uuid

import polars as pl
import pytest

from goldcase.core.config.privacy import PrivacyConfig
from goldcase.core.privacy.prefilter import masked_column
from goldcase.core.privacy.scanner import Scanner

SCANNER = Scanner(PrivacyConfig(forbidden_keys=["wechat_id"]), "key")
FINDINGS = {
    "phone": [
        "13812345678",
        "138-1234-5678",
        "138 1234 5678",
        "+8613812345678",
        "+86 138 1234 5678",
        "１３８１２３４５６７８",
        "010-62345678",
        "(021) 6234 5678",
        "（021）62345678",
        "+1 (415) 555-0132",
        "415-555-0132",
        "+44 7700 900123",
        "0044 20 7946 0958",
        "+49 30 901820",
        "+33 1 23 45 67 89",
    ],
    "email": [
        "mina.park+eval@gullwing-maps.com",
        "josé@example.co.uk",
        "88888@163.com",
        "ａ＠ｂ．ｃｏｍ",
    ],
    # The first is the example in GB 11643-1999.
    "national_id": ["11010519491231002X", "110105 19491231 002x"],
    "secret": [
        "sk-" + "a1B2" * 8,
        "sk-ant-api03-" + "x9" * 20,
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "a1" * 18,
        "xoxb-" + "12-ab" * 6,
        "eyJhbGciOiJub25l.eyJzdWIiOiIxIn0.c2lnbmF0dXJl",
    ],
}
HARMLESS = [
    "1768 - 1790",
    "(15 December 1719 – 6 April 1790)",
    "2019-2020 2021",
    "2026-08-16T10:00:00+08:00",
    "2026-08-16 10:00:00 +0800",
    "20260816",
    "202608161030",
    "1755302400",
    "1755302400000",
    "110105194912310021",
    "11010519491331002X",
    "cand-13812345678",
    "order_13812345678",
    "Q13812345678",
    "https://example.com/status/13812345678",
    "营收13800000000元",
    "$13800000000",
    "0.13812345678",
    "logo@2x.png",
    "recall@3.Then",
    "pkg@1.2.3",
    "git@example.com:a/b.git",
    "@mina",
    "+37.7749295",
    "+12 345",
    "ISBN 978-0-306-40615-7",
    "192.168.100.200",
    "sk-learn-compatible-estimators",
    "task-0123456789abcdef0123456789",
    "iPhone 15 2023 128",
    "phone 2026-08-16",
    "password: forgotten",
    "the bearer of-very-long-hyphenated-news",
    "12812345678",
    "[phone 1234567890]",
    "+31.230416 121.473701",
    "手机 20000000 台",
    "订单号：15012345678",
]
TYPED = [(kind, value) for kind, values in FINDINGS.items() for value in values]


@pytest.mark.parametrize(("kind", "value"), TYPED)
def test_a_finding_is_masked_whole_wherever_it_stands(kind, value):
    frames = ["{}", "请联系{}。", "Try {}, or not.", "a\n{}\n2026", '"{}"']
    texts = [frame.format(value) for frame in frames]
    expected = [frame.format(f"[{kind}]") for frame in frames]
    assert SCANNER.masked(texts) == expected
    assert masked_column(SCANNER, pl.Series(texts), "said").to_list() == expected


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text(text):
    assert SCANNER.masked(text) == text


@pytest.mark.parametrize(
    ("value", "masked"),
    [
        ("电话：62345678", "电话：[phone]"),
        ("tel13812345678/13912345678", "tel[phone]/[phone]"),
        ("calls/+14158675317/a.wav", "calls/[phone]/a.wav"),
        ("https://example.com/users/%2B14158675317/sms", "https://example.com/users/[phone]/sms"),
        ("calls/415-867-5317.wav", "calls/[phone].wav"),
        ("https://wa.me/8613812345616", "https://wa.me/[phone]"),
        ("ids/11010519491231002X.jpg", "ids/[national_id].jpg"),
        ("Phone number is 4155550119", "Phone number is [phone]"),
        ("13912345673.0", "[phone].0"),
        ("张三@example.cn", "[email]"),
        ("密码：Hunter2!abc，好", "密码：[secret]，好"),
        ("postgres://admin:S3cr3t@db/prod", "postgres://admin:[secret]@db/prod"),
        ({"联系方式": 13912345675, "n": 13912345676.0}, {"联系方式": "[phone]", "n": "[phone]"}),
        ({"worth": 13900000000, "订单号": "15012345678", "nan": float("inf")}, None),
        ("+86 138 1234 5678 2026", "[phone] 2026"),
        ("api_key=0123456789abcdef0123", "api_key=[secret]"),
        ({"phone_number": 4155550132}, {"phone_number": "[phone]"}),
        ({"apiKey": "0123456789abcdef0123"}, {"apiKey": "[secret]"}),
        ({"id": "11010519491231002X"}, {"id": "[national_id]"}),
        (
            {"a": [{"WeChat ID": 7, "wechat_id": None}]},
            {"a": [{"WeChat ID": "[forbidden_key]", "wechat_id": None}]},
        ),
        ({"followers": 13812345678, "order_id": "13812345678"}, None),
        ({"candidate_ref": "13812345678", "task_id": "11010519491231002X"}, None),
    ],
)
def test_what_is_around_a_value_counts(value, masked):
    assert SCANNER.masked(value) == SCANNER.masked(masked or value) == (masked or value)
    assert bool(list(SCANNER.findings(value, "", ""))) == bool(masked)


def test_hashes_uuids_and_epochs_are_never_findings():
    draw = random.Random(0)
    for number in range(5_000):
        digest = hashlib.sha256(bytes(str(number), "ascii")).hexdigest()
        epochs = (draw.randrange(15 * 10**n, 19 * 10**n) for n in (8, 11, 14, 17))
        text = " ".join(map(str, [digest, uuid.UUID(int=draw.getrandbits(128)), *epochs]))
        assert SCANNER.masked(text) == text


def test_a_column_is_masked_as_its_cells_would_be():
    draw = random.Random(0)
    pieces = [
        *HARMLESS,
        *(value for _, value in TYPED),
        "电话",
        "：",
        "tel ",
        "62345678",
        " ",
        "　",
        "-",
    ]
    texts = ["".join(draw.choices(pieces, k=3)) for _ in range(2_000)]
    assert masked_column(SCANNER, pl.Series(texts), "said").to_list() == SCANNER.masked(texts)


@pytest.mark.parametrize("key", ["task_id", "order_id"])
def test_a_column_of_ids_is_masked_as_its_cells_would_be(key):
    texts = [*(value for _, value in TYPED), *HARMLESS, "Tel 5550142", "task-1234567"]
    masked = masked_column(SCANNER, pl.Series(texts), key).to_list()
    assert masked == SCANNER.masked(texts, key) != texts
