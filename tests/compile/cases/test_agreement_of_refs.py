"""Chance agreement on gold that names a case's own candidates comes from each case's choices."""

import random

import pytest

from tests.support import candidate, jsonl

RATERS = '[sources.raters]\nkind = "judgements"\npath = "raw/said.jsonl"\n'


def agreement(bench, cases):
    """Each case is its refs, and then each labeller's gold."""
    judgements = (
        {"case_id": f"c{number}", "labeller": f"r{labeller}"} | gold
        for number, (_, *golds) in enumerate(cases)
        for labeller, gold in enumerate(golds)
    )
    bench.write("raw/said.jsonl", jsonl(*judgements))
    catalog = [
        {"case_id": f"c{number}", "input_text": f"q{number}"}
        | {"candidate_snapshot": list(map(candidate, refs))}
        for number, (refs, *_) in enumerate(cases)
    ]
    (row,) = bench.catalog(catalog, RATERS).compile().agreement
    return row


def target(ref):
    return {"gold_target": ref}


def coin_flips(draw, labellers=2):
    chance = random.Random(0)
    snapshots = ([f'p"{n}秋{at}' for at in range(chance.choice([2, 2, 3]))] for n in range(500))
    return [(refs, *(draw(chance, refs) for _ in range(labellers))) for refs in snapshots]


GUESSES = {
    "a target": lambda chance, refs: target(chance.choice(refs)),
    "or none": lambda chance, refs: target(chance.choice([*refs, "target_absent", "unresolved"])),
    "mostly none": lambda chance, refs: target(
        chance.choice(refs) if chance.random() < 0.2 else "target_absent"
    ),
    "an order": lambda chance, refs: {"expected": {"used": chance.sample(refs, 2)}},
    "a set": lambda chance, refs: {"expected": {"direct": chance.sample(refs, 2)}},
    "a write": lambda chance, refs: {
        "expected": {"writes": [{"op": "link", "contact": chance.choice(refs)}]}
    },
}


@pytest.mark.parametrize("guess", GUESSES)
def test_coin_flips_score_about_zero(bench, guess):
    row = agreement(bench, coin_flips(GUESSES[guess]))
    assert (row["kappa"], row["alpha"]) == pytest.approx((0, 0), abs=0.12)


def test_cases_without_candidates_do_not_make_coin_flips_look_better(bench):
    absent = ([], *[target("target_absent")] * 3)
    row = agreement(bench, [*coin_flips(GUESSES["a target"], labellers=3), *[absent] * 200])
    assert row["alpha"] == pytest.approx(0, abs=0.08)


@pytest.mark.parametrize("ref", ["{letter}", "{letter} of case {number}"])
def test_the_names_of_the_refs_do_not_matter(bench, ref):
    def named(number, letter):
        return "target_absent" if letter == "-" else ref.format(letter=letter, number=number)

    cases = [
        ([named(number, at) for at in "abcd"], *(target(named(number, at)) for at in picks))
        for number, picks in enumerate(["aa", "aa", "bb", "ab", "--", "a-"])
    ]
    row = agreement(bench, cases)
    # Of six answers, one labeller has 5 refs and the other 4; two refs of four match 1 time in 4.
    chance = (5 * 4 / 4 + 1 * 2) / 36
    assert row["kappa"] == pytest.approx((4 / 6 - chance) / (1 - chance))
    # Of all twelve, 9 are refs and 3 are not; 4 of them disagree with their case's other.
    assert row["alpha"] == pytest.approx(1 - (4 / 12) / (1 - (9 * 8 / 4 + 3 * 2) / (12 * 11)))
