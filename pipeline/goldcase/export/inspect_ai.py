"""Samples for Inspect, and a task that runs them."""

from goldcase.core.results import Row
from goldcase.export import prompts
from goldcase.export.base import ExportData, ExportFormat, Files, json_lines, json_text, template


def _write(data: ExportData) -> Files:
    has_lanes = data.frame["lane"].n_unique() > 1
    samples = (_sample(data, item, has_lanes) for item in data.items)
    return {"samples.jsonl": json_lines(samples), "task.py": template("task.py")}


def _sample(data: ExportData, item: Row, has_lanes: bool) -> Row:
    lane = data.lane(item)
    sample: Row = {
        "id": f"{item['lane']}:{item['case_id']}" if has_lanes else item["case_id"],
        "input": f"{prompts.instruction(lane)}\n\n{json_text(prompts.request(item))}",
        "target": json_text(lane.right_prediction(item)),
        "metadata": data.identity(item) | {"group": f"{item['lane']}, {item['provenance']}"},
    }
    natural, messages, tools = lane.natural_form(item), prompts.messages(item), prompts.tools(item)
    if "answers" in natural:
        sample |= {"target": natural["answers"], "metadata": sample["metadata"] | {"is_text": True}}
    if messages and ("answers" in natural or ("calls" in natural and tools)):
        is_a_question = [message["role"] for message in messages] == ["user"]
        sample["input"] = messages[0]["content"] if is_a_question else messages
        sample["metadata"] |= {"tools": tools} if tools else {}
    return sample


INSPECT = ExportFormat(_write, starters=["task.py"])
