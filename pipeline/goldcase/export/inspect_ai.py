"""Samples for Inspect, and a task that runs them."""

from goldcase.export import questions
from goldcase.export.base import Cargo, Files, Target, json_lines, json_text, template
from goldcase.results import Row


def _write(cargo: Cargo) -> Files:
    has_lanes = cargo.frame["lane"].n_unique() > 1
    samples = (_sample(cargo, item, has_lanes) for item in cargo.items)
    return {"samples.jsonl": json_lines(samples), "task.py": template("task.py")}


def _sample(cargo: Cargo, item: Row, has_lanes: bool) -> Row:
    like = cargo.like(item)
    return {
        "id": f"{item['lane']}:{item['case_id']}" if has_lanes else item["case_id"],
        "input": f"{questions.instruction(like)}\n\n{json_text(questions.request(item))}",
        "target": json_text(questions.answer(item, like)),
        "metadata": cargo.identity(item) | {"group": f"{item['lane']}, {item['provenance']}"},
    }


INSPECT = Target(_write, starters=["task.py"])
