"""The seeds, and every input in findings/ that once broke a target. No fuzzer runs here."""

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
