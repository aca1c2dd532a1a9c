"""Separate a model's answer from the reasoning that it, or promptfoo, wrote before it."""

import json
import re
from contextlib import suppress

from goldcase.core.json_values import decode
from goldcase.read.text import unfenced

# The opening tag may be missing, since some chat templates put it in the prompt.
_TAGGED = re.compile(r".*</(?:think|thinking|reasoning)>", re.DOTALL)
_HEADED = re.compile(r"\s*(?:(?:Redacted )?Thinking|Reasoning):[ \t]*")
_SIGNED = re.compile(r".*^(?:Signature|Redacted Thinking): \S*\n\n", re.DOTALL | re.MULTILINE)
_MAY_OPEN_JSON = re.compile(r"\n(?=[\[{]|```)")
_MOST_TRIED = 50


def after_reasoning(text: str) -> str:
    """Return what follows the reasoning, or all of `text` if it has none or has nothing else."""
    if _is_json(text):
        return text
    if tagged := _TAGGED.match(text):
        return text[tagged.end() :].strip() or text
    if headed := _HEADED.match(text):
        return _after_heading(text.rstrip(), headed.end()).strip() or text
    return text


def _after_heading(text: str, start: int) -> str:
    """Return the answer, which promptfoo divides from the reasoning differently by provider."""
    if signed := _SIGNED.match(text):  # Anthropic
        return text[signed.end() :]
    if text.startswith(("[]", "[{"), start):  # OpenAI's list of summaries, and no divider
        with suppress(ValueError, RecursionError):
            return after_reasoning(text[json.JSONDecoder().raw_decode(text, start)[1] :])
    # Nothing marks the end of the reasoning, so only what ends the output can be the answer.
    openings = [line.end() for line in _MAY_OPEN_JSON.finditer(text, start)][-_MOST_TRIED:]
    endings = (text[opening:] for opening in openings)
    _, blank_line, last_paragraph = text.rpartition("\n\n")
    return next(filter(_is_json, endings), last_paragraph if blank_line else "")


def _is_json(text: str) -> bool:
    try:
        decode(unfenced(text))
    except ValueError:
        return False
    return True
