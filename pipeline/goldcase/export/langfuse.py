"""Dataset items, each the body of one call to Langfuse's API."""

import json
import uuid

from goldcase.core.results import Row
from goldcase.export import prompts
from goldcase.export.base import ExportData, ExportFormat, json_lines
from goldcase_schemas.fields import GOLD_FIELDS

_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_OID, "goldcase")


def _item(data: ExportData, item: Row) -> Row:
    """Return a dataset item. Each lane and provenance has its own dataset, to be averaged apart."""
    apart = (item[key] for key in ("provenance", "split") if item[key] not in ("real", "dev"))
    dataset = "-".join([data.name, item["lane"], *apart])
    return {
        # Ids are unique across a project. A stable one makes a second upload an update.
        "id": str(uuid.uuid5(_NAMESPACE, json.dumps([dataset, item["case_id"]]))),
        "datasetName": dataset,
        "input": prompts.request(item),
        "expectedOutput": {name: item[name] for name in GOLD_FIELDS if item[name] is not None},
        "metadata": data.identity(item),
    }


LANGFUSE = ExportFormat(
    lambda data: {"items.jsonl": json_lines(_item(data, item) for item in data.items)}
)
