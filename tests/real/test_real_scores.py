"""Public data and published figures, with answers that were computed without goldcase."""

import json
from collections import defaultdict

import pytest

from goldcase.core.statistics import sign_test, wilson
from tests.scoring.support import by_metric, compiled, ranking_case, with_saved
from tests.support import SHARED, copy_of_shared, needs_shared, rows

pytestmark = needs_shared


def test_wiki_fair_people(tmp_path):
    workspace = copy_of_shared("real/people", tmp_path)
    workspace.compile()
    result = workspace.compare("baseline", "refined", split="all")
    top1 = by_metric(result, "ranking")["top1"]
    assert (top1["before"], top1["after"]) == (156 / 279, 273 / 279)
    assert (top1["better"], top1["worse"], top1["verdict"]) == (119, 2, "better")
    assert (result.passed, result.warnings) == (True, [])


def test_trec(bench):
    """A topic has many relevant documents and a case one target, so each document is a case.

    A topic's reciprocal rank is then its best case's, and its recall is its cases' mean.
    """

    def table(name):
        return map(str.split, (SHARED / "real/trec" / name).read_text().splitlines())

    scored = defaultdict(list)
    for topic, _, document, _, score, _ in table("results.test"):
        scored[topic].append((float(score), document))
    lists = {
        topic: [doc for _, doc in sorted(docs, reverse=True)] for topic, docs in scored.items()
    }
    relevant = [(topic, doc) for topic, _, doc, grade in table("qrels.test") if int(grade) > 0]
    cases = [ranking_case(f"{topic} {doc}", [doc], gold_target=doc) for topic, doc in relevant]
    saved = {f"{topic} {doc}": {"ranking": lists[topic]} for topic, doc in relevant}
    workspace = with_saved(bench, cases, s=saved)
    workspace.score("s")
    query = """
        SELECT case_id[:3], max(rr), avg((rr >= 1 / 5)::INT), avg((rr > 0)::INT), avg(at_3)
        FROM (
            SELECT case_id, metrics.mrr::DOUBLE AS rr, metrics.recall_at_3::DOUBLE AS at_3
            FROM (SELECT case_id, metrics::JSON AS metrics FROM scores)
        ) GROUP BY 1"""
    theirs = {(name, topic): value for name, topic, value in table("out.test.aq")}
    ours = rows(workspace, query)
    for topic, *values, at_3 in ours:
        names = ("recip_rank", "recall_5", "recall_500")
        assert [f"{value:.4f}" for value in values] == [theirs[name, topic] for name in names]
        found = [doc for doc in lists[topic][:3] if (topic, doc) in relevant]
        assert at_3 == pytest.approx(len(found) / int(theirs["num_rel", topic]))
    assert f"{sum(row[1] for row in ours) / 3:.4f}" == theirs["recip_rank", "all"] == "0.4064"

    # The run as it is, with each topic's best-placed relevant document as its target.
    best = {at: next(doc for doc in lists[at] if (at, doc) in relevant) for at in lists}
    cases = [ranking_case(topic, [doc], gold_target=doc) for topic, doc in best.items()]
    scorer = f'[scorers.s]\npredictions = "{SHARED}/real/trec/results.test"'
    mrr = by_metric(compiled(bench, cases, scorer).score("s"))["mrr"]["value"]
    assert f"{mrr:.4f}" == "0.4064"


def test_intervals_and_p_values():
    reference = json.loads((SHARED / "reference/stats.json").read_text())
    for case in reference["wilson_95"]["cases"]:
        assert wilson(case["k"], case["n"]) == pytest.approx(case["computed"], abs=1e-9)
    for case in reference["mcnemar_exact_two_sided"]["cases"]:
        assert sign_test(case["b"], case["c"]) == case["computed"]
