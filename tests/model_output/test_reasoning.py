"""Reasoning before a model's answer."""

import pytest
from goldcase.scoring.saved.reasoning import after_reasoning

ANSWER, DRAFT = '{"action": "ask"}', '{"action": "confirm"}'


@pytest.mark.parametrize("answer", [ANSWER, "ask", '```json\n{\n\n  "ranking": ["a"]\n}\n```'])
@pytest.mark.parametrize(
    "reasoning",
    [
        f"<think>\n{DRAFT}\n</think>\n\n",
        "The prompt opened the tag.</think>",
        f"Thinking: Perhaps\n\n{DRAFT}\n\nNo.\n\n",
        "Thinking: No name.\nSignature: c2ln\n\n",
        "Redacted Thinking: c2ln\n\n",
        "Reasoning: []",
        'Reasoning: [{"text": "No name."}]Reasoning: []',
    ],
)
def test_the_answer_is_what_follows(reasoning, answer):
    assert after_reasoning(reasoning + answer) == answer


@pytest.mark.parametrize(
    "output",
    [
        f"<think>Perhaps\n\n{DRAFT}",
        f"<think>{DRAFT}</think>",
        f"Thinking: Perhaps {DRAFT}",
        f"Thinking: Perhaps\n{DRAFT}\nSignature: c2ln",
        f"I would say\n\n{ANSWER}",
        '{"action": "ask", "why": "it wrote </think>"}',
    ],
)
def test_no_answer_is_taken_from_reasoning_or_prose(output):
    assert after_reasoning(output) == output
