"""Sorts a news item into threads, and says whether it helps the case for electric buses."""

import re
from typing import Any

THREADS = {
    "batteries": r"batter|\bcells?\b|\bpacks?\b",
    "charging": r"charger|charging|\bgrid\b",
    "fleet": r"\bbus(es)?\b",
    "policy": r"subsid|ministry|regulator",
}
COMPANIES = {"voltmere": "batteries", "plugharbor": "charging", "routewell": "fleet"}
GOOD_NEWS = r"opens|approved|signs|extends|\bwins?\b"
BAD_NEWS = r"recall|delayed|cancelled|\bcut\b|lawsuit|did not win"


def classify(case: dict[str, Any]) -> dict[str, Any]:
    text = case["input_text"].lower()
    threads = {thread for thread, words in THREADS.items() if re.search(words, text)}
    if case["params"]["companies"]:
        threads |= {thread for company, thread in COMPANIES.items() if company in text}
    # Bad news first, so that "did not win" is not read as a win.
    bad = re.findall(BAD_NEWS, text)
    cues = bad or re.findall(GOOD_NEWS, text)
    return {
        "labels": sorted(threads),
        "class": "weakens" if bad else "strengthens" if cues else "neutral",
        "confidence": round(min(0.9, 0.2 + 0.2 * len(threads) + 0.2 * bool(cues)), 2),
    }
