"""The `answer` lane: find a reply's final answer, and decide whether it is the gold."""
