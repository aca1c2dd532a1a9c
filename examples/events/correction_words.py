"""The producer of `correction` events: it decides whether a message corrects the assistant."""

import re
from typing import Any

CORRECTS = re.compile(r"^no,|that's wrong|^actually\b|\bnever said\b", re.IGNORECASE)


def detect(case: dict[str, Any]) -> dict[str, Any]:
    return {"class": "correction" if CORRECTS.search(case["input_text"]) else "other"}
