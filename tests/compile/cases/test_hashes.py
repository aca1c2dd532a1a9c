import hashlib
import json
import random

import pytest
import rfc8785

from goldcase.core.canonical import canonical
from goldcase.core.json_values import decode
from tests.support import INSIDE, candidate, gold_case, rows

HASHES = "SELECT snapshot_sha256, input_sha256, case_sha256 FROM cases"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        (
            "[1.0, -0.0, 1e-6, 1e-7, 1e20, 1e21, 4.50]",
            "[1,0,0.000001,1e-7,100000000000000000000,1e+21,4.5]",
        ),
        ('{"\\ufb33": 1, "\\ud83d\\ude00": 2, "b": 3}', '{"b":3,"😀":2,"\ufb33":1}'),
        ('"\\u000f\\n\\/\\u79cb"', '"\\u000f\\n/秋"'),
    ],
)
def test_canonical_text_worked_by_hand_from_rfc_8785(typed, text):
    assert canonical(decode(typed)) == text


def test_the_three_hashes_worked_by_hand(bench):
    workspace = bench.catalog(
        '{"case_id": "c", "gold_target": "a", "expected_action": "Confirm", "note": "not hashed",'
        ' "input_clues": {"name": "秋", "company": null},'
        ' "candidate_snapshot":'
        ' [{"score": 1.0, "retrieved_at": "2026-08-10", "candidate_ref": "a"}]}'
    )
    workspace.compile()
    snapshot = '[{"candidate_ref":"a","retrieved_at":"2026-08-10","score":1}]'
    inputs = sha256(
        f'{{"candidate_snapshot":{snapshot},"input_clues":{{"company":null,"name":"秋"}}}}'
    )
    case = sha256(f'{{"expected_action":"confirm","gold_target":"a","input_sha256":"{inputs}"}}')
    assert rows(workspace, HASHES) == [(sha256(snapshot), inputs, case)]
    assert rows(workspace, "SELECT sha256(candidate_snapshot) FROM cases") == [(sha256(snapshot),)]


def test_random_cases_hash_as_the_rfc8785_package_hashes_them_whole(bench):
    rng = random.Random(8785)

    def anything(depth):
        if depth and rng.random() < 0.6:
            inner = {rng.choice('az秋😀\ufb33"\n'): anything(depth - 1) for _ in range(3)}
            return rng.choice([inner, list(inner.values())])
        return rng.choice(
            [None, True, 2**53 - 1, rng.random() * 10 ** rng.randrange(-9, 25), " é\t"]
        )

    def digest(value):
        return hashlib.sha256(rfc8785.dumps(value)).hexdigest()

    cases, expected = [], []
    for number in range(100):
        snapshot = [candidate(ref) | {"data": anything(3)} for ref in rng.sample("abc", 3)]
        inputs = {
            "input_text": ' "x"\n',
            "input_clues": {"k": anything(3)},
            "candidate_snapshot": snapshot,
        }
        gold = {"gold_target": "a", "expected_action": "ask", "expected": {"k": anything(2)}}
        cases.append({"case_id": number} | inputs | gold)
        expected.append(
            (digest(snapshot), digest(inputs), digest(gold | {"input_sha256": digest(inputs)}))
        )
    workspace = bench.catalog(cases)
    workspace.compile()
    assert rows(workspace, HASHES) == expected


@pytest.mark.parametrize("value", [2**53 + 1, float("nan"), "\ud83d"], ids=range(3))
def test_what_cannot_be_hashed_exactly_is_invalid_and_never_rounded(bench, value):
    snapshot = [{"candidate_ref": "a", "retrieved_at": INSIDE, "uid": value}]
    workspace = bench.catalog([gold_case(candidate_snapshot=snapshot, tweet=value)])
    workspace.compile()
    assert rows(workspace, "SELECT DISTINCT reasons[1] FROM readiness") == [
        ("invalid:candidate_snapshot",)
    ]
    assert rows(workspace, HASHES) == [(None, None, None)]
    assert rows(workspace, "SELECT extra FROM cases") == [(f'{{"tweet":{json.dumps(value)}}}',)]
