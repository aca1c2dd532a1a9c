"""Replay the seeds, and every input in findings/ that once broke a target, without a fuzzer."""

import random
from pathlib import Path

import pytest

from tests.fuzz import targets

FINDINGS = sorted(Path(__file__).with_name("findings").iterdir())


@pytest.mark.parametrize("target", targets.SEEDS)
def test_the_seeds(target):
    for seed in targets.SEEDS[target]:
        target(seed.encode())


@pytest.mark.parametrize("finding", FINDINGS, ids=lambda path: path.name)
def test_a_finding(finding):
    getattr(targets, finding.name.partition("-")[0])(finding.read_bytes())


def test_mutants_of_the_seed_times():
    draw, seeds = random.Random(1), "\n".join(targets.SEEDS[targets.times]).split("\n")

    def mutant(text):
        at, word = draw.randrange(len(text)), draw.choice([*"0123456789 +-:.TZ", *targets.WORDS])
        return text[:at] + word + text[at + draw.randrange(3) :]

    targets.times("\n".join(mutant(draw.choice(seeds)) for _ in range(5_000)).encode())
