"""A finding blocks its case, and its value is in nothing that goldcase writes."""

import duckdb
import polars as pl
import pytest

from tests.scoring.support import routing_cases, with_function
from tests.support import INSIDE, candidate, gold_case, jsonl, rows, standing

MAIL, PHONE = "zyx.wvu@gullwing-maps.com", "13812345678"


def everything_written(root):
    texts = [(root / "goldcase.lock").read_text()]
    for path in (
        path for top in ("compiled/builds", "reports", "runs") for path in (root / top).rglob("*")
    ):
        if path.suffix == ".duckdb":
            with duckdb.connect(path, read_only=True) as database:
                tables = database.sql("SHOW TABLES").fetchall()
                texts += (
                    str(database.sql(f"FROM {name}").to_arrow_table().to_pylist())
                    for (name,) in tables
                )
        elif path.is_file():
            texts.append(
                str(pl.read_parquet(path).rows()) if path.suffix == ".parquet" else path.read_text()
            )
    return "\n".join(texts)


@pytest.mark.parametrize(
    ("change", "field", "nulls"),
    [
        ({"input_text": f"写信给{MAIL}"}, "input_text", ["input_sha256", "case_sha256"]),
        (
            {"candidate_snapshot": [candidate("a") | {"bio": [PHONE]}]},
            "candidate_snapshot",
            ["snapshot_sha256", "input_sha256", "case_sha256"],
        ),
        ({"expected": {MAIL: 1}}, "expected", ["case_sha256"]),
        ({"note": PHONE}, "note", []),
        ({"aliases": [MAIL]}, "aliases", []),
    ],
)
def test_a_finding_blocks_and_nulls_its_field_and_hashes(bench, change, field, nulls):
    workspace = bench.catalog([gold_case(**change), gold_case("twin", **change)])
    assert standing(workspace) == ("blocked", ["privacy_finding"])
    case = workspace.cases().row(0, named=True)
    assert [name for name in case if name.endswith("sha256") and not case[name]] == nulls
    assert case[field] is None
    assert workspace.verify().passed
    assert [secret for secret in ("zyx", PHONE) if secret in everything_written(bench.root)] == []


def test_no_table_report_or_lock_has_the_value(bench):
    bench.write(
        "raw/a.csv",
        "task_id,created_at,who,said\n"
        f"{MAIL},{INSIDE},{PHONE},call {PHONE}\n"
        f"t2,{'x' * 30} {MAIL},,\nt3,{MAIL},,\nb.{MAIL},2020-01-01,,\n",
    )
    bench.write(
        f"raw/bundles/{PHONE}.json",
        f'{{"input_text": "I am {MAIL}", "input_clues": {{"wx": "zyx"}}}}',
    )
    bench.write(
        "raw/said.jsonl",
        jsonl(
            {"case_id": "ok", "labeller": "x", "gold_target": "a", "note": f"asked {MAIL}"},
            {"case_id": "gold", "labeller": "x", "gold_target": MAIL},
            {"case_id": f"c.{MAIL}", "labeller": "x", "gold_target": "a"},
            {"case_id": "ok", "labeller": "y", "expected_action": f"{'x' * 30} {MAIL}"},
        ),
    )
    cases = [
        gold_case("ok"),
        gold_case("gold"),
        gold_case(MAIL, input_clues={"name": "x"}),
        gold_case("bad", expected_action=f"{'x' * 33} {PHONE}"),
        gold_case("broken", input_clues=f'{{"wx": "zyx", "a": "{PHONE}'),
        gold_case("extra", contact=PHONE, wx="zyx", **{MAIL: 1}),
        gold_case(f"d.{MAIL}"),
        gold_case(f"d.{MAIL}", note="again"),
    ]
    workspace = bench.catalog(
        cases,
        '[sources.logs]\nkind = "export"\npath = "raw/a.csv"\n'
        'strata = "who"\nkeep_columns = "said"\n'
        'bundles.path = "raw/bundles/{who}.json"\n'
        '[sources.raters]\nkind = "judgements"\npath = "raw/said.jsonl"\n'
        '[privacy]\nforbidden_keys = ["wx"]',
    )
    workspace.compile()
    assert rows(workspace, "SELECT who, said, bundle_status FROM population") == [
        ("[phone]", "call [phone]", "readable")
    ]
    assert workspace.cases(status="blocked").height == 4
    assert workspace.verify().passed
    drafted = (bench.root / workspace.draft(1).file).read_text()
    assert "I am [email]" in drafted
    workspace.compile()
    assert workspace.explain(MAIL).cases[0]["privacy_findings"][0]["field"] == "case_id"
    written = everything_written(bench.root) + drafted
    assert [secret for secret in ("zyx", PHONE[:6]) if secret in written] == []


def test_a_run_has_no_finding_of_its_scorers(bench):
    source = f"""
        def score(case):
            print("looking up {MAIL}")
            if case["case_id"] == "b":
                raise KeyError("{PHONE}")
            keyed = {{"{PHONE}": {PHONE}, "wx": "zyx"}}
            return {{"action": "ask", "why": ["rang {PHONE}"], "{MAIL}": 1, **keyed}}
    """
    workspace = with_function(bench, source, '[privacy]\nforbidden_keys = "wx"', ids="ab")
    result = workspace.score("s", params={"to": MAIL})
    assert (result.contract["errors"], result.contract["forbidden_fields"]) == (1, 1)
    written = everything_written(bench.root)
    assert ("rang [phone]" in written, "looking up [email]" in written) == (True, True)
    assert [secret for secret in ("zyx", PHONE) if secret in written] == []


def test_an_allowance_is_for_one_case_and_field_and_a_scorer_may_repeat_it(bench):
    snapshot = {"candidate_snapshot": [candidate(MAIL)], "gold_target": MAIL}
    allow = "".join(
        f'[[privacy.allow]]\ncase_id = ["a", "b"]\nfield = "{field}"\nreason = "a public desk"\n'
        for field in snapshot
    )
    cases = [
        gold_case("a", **snapshot),
        gold_case("b", note=MAIL, **snapshot),
        gold_case("c", **snapshot),
    ]
    workspace = bench.catalog(cases, allow)
    assert workspace.compile().privacy_findings[0]["allowed_because"] == "a public desk"
    assert workspace.cases(status="gate")["case_id"].to_list() == ["a"]
    assert workspace.score("snapshot", lane="ranking").metrics[0]["value"] == 1


def test_a_column_of_an_export_can_be_allowed(bench):
    allow = '[[privacy.allow]]\nsource = "logs"\nfield = "sku"\nreason = "a product code"'
    workspace = bench.export(
        f"id,ts,sku,q\na,{INSIDE},{PHONE},{PHONE}\n", f'keep_columns = ["sku", "q"]\n{allow}'
    )
    (warning,) = workspace.compile().warnings
    assert '"q" has personal data or a secret in 1 row' in warning
    assert rows(workspace, "SELECT sku, q FROM population") == [(PHONE, "[phone]")]


def test_redacted_keys_go_before_the_hash(bench):
    clean = bench.catalog([gold_case()])
    clean.compile()
    expected = clean.cases().row(0)
    snapshot = [candidate("a") | {"Contact": MAIL}, candidate("b")]
    workspace = bench.catalog(
        [gold_case(candidate_snapshot=snapshot, contact=PHONE)],
        '[privacy]\nredact_keys = "contact"',
    )
    workspace.compile()
    assert workspace.cases().row(0) == expected


def test_an_owner_may_go_by_an_address_and_an_older_build_is_named(bench):
    cases = [
        case | {"input_clues": {"wx": "zyx"}, "adjudication": {"owner": MAIL}}
        for case in routing_cases("c")
    ]
    first = bench.catalog(cases).compile()
    assert first.privacy_findings == []
    warnings = bench.catalog(cases, '[privacy]\nforbidden_keys = "wx"').compile().warnings
    assert f"compiled/builds/{first.build_id}" in warnings[-1]
