"""A workspace with one invented case of each lane, and a client of the app's server."""

import httpx

from tests.support import INSIDE, gold_case, jsonl

HOSTILE = '</script><img src=x onerror="document.title=1">&amp;{{7*7}}'
TOOLS = [{"name": "weather", "parameters": {"type": "object", "required": ["city"]}}]
SETTINGS = """
[lanes.tone]
question = "How should the reply sound?"
gold = { tone = ["warm", "brisk"], urgent = "flag", words = "number" }
[lanes.ranking]
guidelines = "Go by the company first. A namesake at another company is not the target."
"""


def person(ref, company, title, **more):
    found = {
        "candidate_ref": ref,
        "retrieved_at": INSIDE,
        "name": "Marisol Quennell",
        "score": 0.987,
    }
    return found | {"company": company, "title": title} | more


PEOPLE = [
    person("c1", "Harrowgate Dental", "Hygienist", city="Leeds"),
    person("c2", "Larkfield Labs", "Founder", city="Lisbon", profile="https://example.com/marisol"),
]
CHAT = [
    {"role": "user", "content": "Is it warm in Lima?"},
    {
        "role": "assistant",
        "tool_calls": [{"function": {"name": "weather", "arguments": '{"city": "Lima"}'}}],
    },
    {"role": "tool", "content": "19 °C"},
    {"role": "user", "content": "And in Cusco?"},
]


def open_case(lane, case_id=None, **fields):
    """A case that lacks only labels and an approval."""
    case = {
        "case_id": case_id or lane,
        "lanes": [lane],
        "observed_at": INSIDE,
        "source_tier": "provider",
    }
    return (
        case
        | ({} if "input" in fields else {"input_text": f"Who was that, in {case['case_id']}?"})
        | fields
    )


CASES = {
    "routing": open_case("routing"),
    "retrieval": open_case("retrieval", candidate_snapshot=PEOPLE),
    "ranking": open_case(
        "ranking",
        input_text="Find Marisol, who I met at the Larkfield stand",
        input_clues={"name": "Marisol Quennell", "company": "Larkfield"},
        candidate_snapshot=PEOPLE,
    ),
    "temporal": open_case("temporal", valid_until="2999-01-01"),
    "mutation_safety": open_case("mutation_safety"),
    "labels": open_case("labels"),
    "sets": open_case("sets"),
    "replay": open_case("replay", candidate_snapshot=PEOPLE),
    "answer": open_case(
        "answer", input=HOSTILE + " https://example.com/a?b=1, 好。" + "long " * 400 + "end"
    ),
    "tool_calls": open_case("tool_calls", input={"messages": CHAT, "tools": TOOLS}),
    "relevance": open_case("relevance", candidate_snapshot=PEOPLE),
    "tone": open_case("tone"),
}


def routing_cases(count):
    return [open_case("routing", f"r{number}") for number in range(count)]


class Person:
    """Does what the page does, with one link."""

    def __init__(self, link):
        self.url, secret = link["link"].split("/#")
        self.headers = {"Authorization": f"Bearer {secret}"}

    def post(self, action, headers=None, **body):
        sent = self.headers | (headers or {})
        return httpx.post(
            f"{self.url}/api/{action}", json=body, headers=sent, timeout=60, verify=False
        )

    @property
    def screen(self):
        return self.post("state").json()["screen"]

    def answer(self, screen, **cells):
        return self.post("save", token=screen["token"], cells=cells)


JUDGE = """
[graders.helpful]
python = "judge.py:grade"
lanes = ["answer"]
judge = true
question = "Does this answer the question?"
"""


def judged(bench, count=60, settings="", **scorers):
    """Each scorer is a function of a case's number. The judge likes every answer but "no"."""
    bench.write("judge.py", 'def grade(case):\n    return case["prediction"]["answer"] != "no"\n')
    tables = ""
    for name, answer in scorers.items():
        said = (
            {"case_id": f"q{n}", "answer": answer(n), "model": name, "cost": len(name)}
            for n in range(count)
        )
        bench.write(f"{name}.jsonl", jsonl(*said))
        tables += f'[scorers.{name}]\npredictions = "{name}.jsonl"\n'
    cases = [
        gold_case(
            f"q{n}",
            ["input_clues", "candidate_snapshot"],
            lanes=["answer"],
            input_text=f"Capital {n}?",
            expected={"answer": "the gold"},
        )
        for n in range(count)
    ]
    return bench.catalog(cases, tables + JUDGE + settings)
