"""Workspaces with a scorer."""

import json
import sys
import textwrap

from tests.support import candidate, gold_case, jsonl

PYTHON = json.dumps(sys.executable)


def routing_cases(*ids):
    """Each expects `ask`, and gates."""
    changes = {"claim_scope": "routing", "expected_action": "ask"}
    return [gold_case(case_id, input_text=case_id, **changes) for case_id in ids]


def ranking_case(case_id, refs="abcd", **changes):
    snapshot = list(map(candidate, refs))
    return gold_case(case_id, candidate_snapshot=snapshot, **{"lanes": ["ranking"]} | changes)


def ranked(refs, level=None):
    first = [{"candidate_ref": ref, "match_level": level} for ref in refs[:1]]
    return {"ranking": [*first, *refs[1:]]}


def compiled(bench, cases, settings, **options):
    workspace = bench.catalog(cases, settings, **options)
    workspace.compile()
    return workspace


def with_saved(bench, cases, settings="", first="", **scorers):
    """Each scorer is its predictions by case id. `first` goes on from the catalog's table."""
    for name, predictions in scorers.items():
        lines = ({"case_id": case_id} | said for case_id, said in predictions.items())
        bench.write(f"{name}.jsonl", jsonl(*lines))
    tables = "".join(f'[scorers.{name}]\npredictions = "{name}.jsonl"\n' for name in scorers)
    return compiled(bench, cases, first + tables + settings)


def with_function(bench, source, settings="", ids="abc"):
    bench.write("s.py", textwrap.dedent(source))
    table = f'[scorers.s]\npython = "s.py:score"\n{settings}'
    return compiled(bench, routing_cases(*ids), table)


def with_command(bench, source, settings="", ids="abc"):
    prelude = (
        "import json, os, sys, time\n"
        "cases = map(json.loads, sys.stdin)\n"
        "def answer(case, **more):\n"
        "    print(json.dumps({'case_id': case['case_id'], 'action': 'ask', **more}))\n"
    )
    bench.write("s.py", prelude + textwrap.dedent(source))
    table = f'[scorers.s]\ncommand = [{PYTHON}, "s.py"]\n{settings}'
    return compiled(bench, routing_cases(*ids), table)


def by_metric(result, lane=None, provenance="real"):
    rows = (row for row in result.metrics if lane in (None, row["lane"]))
    return {row["metric"]: row for row in rows if row["provenance"] == provenance}


def fractions(result, **group):
    rows = by_metric(result, **group).items()
    return {name: (row["numerator"], row["denominator"]) for name, row in rows}


def errors(workspace):
    return dict(workspace.sql("SELECT case_id, error FROM scores WHERE error NOT NULL").rows())
