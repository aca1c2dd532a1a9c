"""Decides whether to search, from keywords. It is a command: a JSON line in, a JSON line out."""

import json
import re
import sys

RULES = [
    ("no_search", r"不用查|提醒我|remind me|what did .+ say", "it is not a request to find anyone"),
    ("confirm", r"在.+(工作|任职)|公司的| at [A-Z]", "it names a person and a company"),
]


def route(text: str) -> tuple[str, str]:
    for action, pattern, why in RULES:
        if re.search(pattern, text, re.IGNORECASE):
            return action, why
    return "ask", "there is too little to search by"


if __name__ == "__main__":
    for line in sys.stdin:
        case = json.loads(line)
        action, why = route(case["input_text"] or "")
        answer = {"action": action, "search_calls": int(action == "confirm"), "why": why}
        print(json.dumps({"case_id": case["case_id"], **answer}), flush=True)
