"""An allowance covers only the values that it first met, and a pseudonym needs the lock's key."""

import hashlib
import json
import shutil

import pytest

from goldcase import BuildError, ConfigError, Workspace
from tests.core.privacy.test_containment import everything_written
from tests.scoring.support import routing_cases, with_function
from tests.support import INSIDE, gold_case, jsonl, rows, standing

DESK, OWN = "+1 415 555 0100", "+1 415 555 2671"
MAIL = "zyx@gullwing-maps.com"


def allowance(where, field, reason="a public desk"):
    return f'[[privacy.allow]]\n{where}\nfield = "{field}"\nreason = "{reason}"\n'


@pytest.mark.parametrize("where", ['case_id = "c"', 'source = "book"'])
def test_an_allowance_covers_no_later_value_until_its_reason_is_new(bench, where):
    def compiled(text, reason="a public desk"):
        case = gold_case(input_text=text)
        return standing(bench.catalog([case], allowance(where, "input_text", reason)))

    assert compiled(f"Ring {DESK}") == ("gate", [])
    assert compiled(f"Please call {DESK} today") == ("gate", [])
    assert compiled(f"Ring {DESK} or {OWN}") == ("blocked", ["privacy_finding"])
    assert "2671" not in everything_written(bench.root).replace(bench.root.name, "")
    assert compiled(f"Ring {DESK} or {OWN}", "two public desks") == ("gate", [])


def test_an_allowed_column_of_an_export_masks_later_values(bench):
    def kept(*values, more=""):
        lines = "".join(f"r{index},{INSIDE},{value}\n" for index, value in enumerate(values))
        allow = allowance('source = "logs"', "q") + more
        workspace = bench.export(f"id,ts,q\n{lines}", f'keep_columns = "q"\n{allow}')
        workspace.compile()
        return [value for (value,) in rows(workspace, "SELECT q FROM population ORDER BY row")]

    assert kept(DESK) == [DESK]
    assert kept(DESK, f"ring {DESK}", OWN) == [DESK, f"ring {DESK}", "[phone]"]
    assert kept(DESK, OWN, more="any_value = true") == [DESK, OWN]
    with pytest.raises(ConfigError, match="more than 1,000 different values"):
        kept(*(f"u{number}{MAIL}" for number in range(1_001)))


def test_export_holds_an_old_build_to_todays_rules(bench):
    cases = routing_cases("a", "b", "c")
    cases[0]["input_clues"] = {"wechat_id": "zyx88"}
    cases[1]["input_text"] = f"Ring {DESK}"
    allow = allowance('case_id = "b"', "input_text")
    workspace = bench.catalog(cases, allow)
    build = workspace.compile().build_id

    def exported(settings):
        bench.catalog(cases, settings)
        workspace.export("jsonl", bench.root / "out", build=build)
        lines = (bench.root / "out/cases.jsonl").read_text().splitlines()
        return [json.loads(line)["case_id"] for line in lines]

    assert exported(allow) == ["a", "b", "c"]
    assert exported(f'[privacy]\nredact_keys = "wechat_id"\n{allow}') == ["b", "c"]
    assert exported('[privacy]\nforbidden_keys = "wechat_id"') == ["c"]


def test_a_finding_in_an_unmapped_column_is_masked_and_blocks_nothing(bench):
    workspace = bench.catalog([gold_case(ticket=f"from {MAIL}, urgent")])
    assert "masked in an unmapped column of 1 case" in workspace.compile().warnings[0]
    assert standing(workspace) == ("gate", [])
    assert rows(workspace, "SELECT extra FROM cases") == [('{"ticket":"from [email], urgent"}',)]
    assert rows(workspace, "SELECT path, kind FROM privacy_findings") == [("extra.ticket", "email")]


def test_a_pseudonym_depends_on_a_key_that_only_the_lock_has(bench, tmp_path_factory):
    workspace = bench.export(f"id,ts\nplain,{INSIDE}\n")
    workspace.compile()
    assert "pseudonym_key" not in (bench.root / "goldcase.lock").read_text()
    bench.write("raw/a.csv", f"id,ts\n{MAIL},{INSIDE}\n")
    with pytest.raises(BuildError, match="--locked"):
        workspace.compile(locked=True)
    build_id = workspace.compile().build_id
    ((shown,),) = rows(workspace, "SELECT task_id FROM population")
    assert hashlib.sha256(MAIL.encode()).hexdigest()[:10] not in shown
    assert workspace.explain(MAIL).records[0]["record_id"] == shown
    key = json.loads((bench.root / "goldcase.lock").read_text().splitlines()[1])["pseudonym_key"]
    assert everything_written(bench.root).count(key) == 1

    def in_a_copy(*left_out):
        ignore = shutil.ignore_patterns("compiled", ".goldcase-cache", *left_out)
        copy = Workspace(
            shutil.copytree(bench.root, tmp_path_factory.mktemp("a") / "b", ignore=ignore)
        )
        return copy.compile().build_id, rows(copy, "SELECT task_id FROM population")[0][0]

    assert in_a_copy() == (build_id, shown)
    assert {build_id, shown}.isdisjoint(in_a_copy("goldcase.lock"))


def test_a_case_with_a_pseudonym_can_be_edited_before_any_compile(bench):
    workspace = bench.catalog([gold_case(MAIL, input_clues={"name": "x"})])
    workspace.edit(MAIL, fields="note")
    assert workspace.compile().ledger_reasons == []


def test_the_values_of_env_are_in_no_file_of_a_run(bench, monkeypatch):
    monkeypatch.setenv("OTHER_TOKEN", "inherited-zyx-0001")
    source = """
        import json, os, urllib.parse
        def score(case):
            key, host = os.environ["VENDOR_KEY"], os.environ["HOST"]
            print(json.dumps(key), urllib.parse.quote_plus(key), host, os.environ["OTHER_TOKEN"], 1)
            if case["case_id"] == "b":
                raise KeyError(host)
            return {"action": os.environ["ACTION"], "sent": [key, case["params"]]}
    """
    env = """env = { VENDOR_KEY = 'zyx/9f"8b2c', HOST = "zyx.lan", ACTION = "gather", N = "1" }"""
    result = with_function(bench, source, env, ids="ab").score("s", params={"api_key": "zyxparam"})
    assert result.wrong[0]["answer"] == "gather"
    assert (
        '"[env]" [env] [env] [env] 1'
        in (bench.root / "runs" / result.run_id / "scorer.log").read_text()
    )
    assert "zyx" not in everything_written(bench.root)


def test_contact_details_in_a_predictions_text_fail_unless_the_case_gave_them(bench):
    source = f"""
        SAID = {{"a": "ring {OWN}", "b": "ring (415) 555-0100", "c": "ring {DESK}", "d": "no one"}}
        def score(case):
            return {{"action": "ask", "steps": [{{"why": SAID[case["case_id"]]}}], "cc": "{MAIL}"}}
    """
    settings = '[scoring]\nallowed_fields = "cc"\n' + allowance('case_id = "b"', "input_text")
    workspace = with_function(bench, source, ids="a")
    cases = routing_cases(*"abcd")
    cases[1]["input_text"] = f"Ring {DESK}"
    bench.write("raw/cases.jsonl", jsonl(*cases))
    with (bench.root / "goldcase.toml").open("a") as config:
        config.write(settings)
    failures = [(row["case_id"], row["detail"]) for row in workspace.score("s").failures]
    assert failures == [("a", "steps[].why (phone)"), ("c", "steps[].why (phone)")]


def test_a_failed_check_withholds_the_text_and_is_remembered(bench):
    kept, private = routing_cases("a", "b")
    private |= {"input_text": "Zyx Roe of Elm Street", "ticket": "from Zyx"}
    workspace = bench.catalog([kept, private])
    build = workspace.compile().build_id

    def exported():
        return workspace.export("jsonl", bench.root / "out", build=build).cases

    assert exported() == 2
    bench.catalog([kept, private | {"privacy_check": {"passed": False}}])
    assert exported() == 1
    assert standing(workspace, "b", "routing") == ("blocked", ["privacy_failed"])
    shown = (bench.root / "reports/readiness.html").read_text() + str(workspace.cases().rows())
    assert "Zyx" not in shown
    bench.catalog([kept]).compile()
    assert exported() == 1
    bench.catalog([kept, private]).compile()
    assert exported() == 2
