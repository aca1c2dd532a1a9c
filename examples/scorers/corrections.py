"""Writes to a contact only when the user corrects a fact in so many words.

It sees one sentence and no conversation, so it cannot know what "undo that" refers to.
"""

import re
from typing import Any


def writes(case: dict[str, Any]) -> dict[str, Any]:
    text = case["input_text"] or ""
    made = []
    if said := re.match(r"(?P<who>\w+)不在(?P<company>\w+)", text):
        made = [("revoke", f"company: {said['company']}")]
    elif said := re.search(r"(?P<who>\w+) is the (?P<new>\w+), not the (?P<old>\w+)", text):
        made = [("revoke", f"title: {said['old']}"), ("set", f"title: {said['new']}")]
    contact = said["who"] if said else None
    return {"writes": [{"op": op, "contact": contact, "claim": claim} for op, claim in made]}
