"""From blocked to gate and back, by the commands alone."""

import json

from tests.authoring.support import answer, fill, raw_files
from tests.support import rows

SNAPSHOT = """candidate_snapshot:
    - {candidate_ref: c1, retrieved_at: 2026-08-15, name: 沈砚秋, company: 青岚机器人}
    - {candidate_ref: c2, retrieved_at: 2026-08-15, name: 沈砚秋, company: 别处面馆}"""


def test_a_blocked_case_reaches_gate_and_an_edit_sends_it_back(example_copy, bench):
    def run(*words):
        done = bench.run(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def status():
        run("compile")
        return rows(
            example_copy, "SELECT DISTINCT status, reasons FROM readiness WHERE case_id = 'P01'"
        )

    targets = bench.root / "raw/overlays/targets.csv"  # so that the labellers must find the target
    targets.write_text("case_id,gold_target\n")
    example_copy.compile()
    before = raw_files(example_copy)
    assert "need only a snapshot and a target to be scored in" in run("next", "--limit", 20)
    assert "Fix:  goldcase edit P01" in run("explain", "P01")
    stub = bench.root / json.loads(run("edit", "P01", "--format", "json"))["file"]
    stub.write_text(stub.read_text().replace("candidate_snapshot:", SNAPSHOT))
    for labeller, target in {"first": "c1", "second": "c2"}.items():
        run("label", "sheet", "--labeller", labeller)
        run("label", "import", fill(bench.root / f"sheets/{labeller}.xlsx", P01=answer(target)))
    run("approve", "P01", "--owner", "eval-team", "--privacy")
    assert status() == [("blocked", ["disputed"])]

    run("label", "sheet", "--labeller", "lead", "--disputed")
    fill(bench.root / "sheets/lead-disputed.xlsx", P01=answer("c1", note="The company matches"))
    run("label", "import", "sheets/lead-disputed.xlsx")
    assert status() == [
        ("shadow", ["no_independent_owner", "privacy_unchecked", "stale_labels"])
    ]  # it has new gold
    run("approve", "P01", "--owner", "eval-team", "--privacy")
    assert status() == [("gate", [])]
    story = run("explain", "P01")
    assert [at for at in (stub.name, "adjudicator", "The company matches") if at not in story] == []

    stub.write_text(stub.read_text().replace("别处面馆", "别处茶馆"))
    reasons = ["no_independent_owner", "not_double_labeled", "privacy_unchecked", "stale_labels"]
    assert status() == [("shadow", reasons)]
    assert "edited: c2" in run("diff")
    assert before.items() <= raw_files(example_copy).items()
