"""Public data has no false findings, and typography hides no real one."""

import csv
import json

import pytest

from goldcase.core.config.privacy import PrivacyConfig
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.privacy.text import find
from tests.support import SHARED, needs_shared

pytestmark = needs_shared


@pytest.mark.parametrize(
    "name", ["qa-gsm8k/example_model_solutions.jsonl", "qa-nq-open/NQ_FiD.jsonl"]
)
def test_questions_and_answers_have_no_finding(name):
    lines = (SHARED / "real" / name).read_text(encoding="utf-8").splitlines()
    assert len(lines) >= 660
    records = list(map(json.loads, lines))
    assert list(Scanner(PrivacyConfig(), "key").findings(records, "", "")) == []
    assert [line for line in lines if find(line)] == []


def test_typographic_numbers_are_found_and_lookalikes_are_not():
    with (SHARED / "faults/files/pii-typographic/cases.csv").open(encoding="utf-8") as file:
        found = {row["id"]: bool(find(row["question"])) for row in csv.DictReader(file)}
    assert len(found) == 17
    assert found == {name: not name.startswith("f") for name in found}
