"""Gold goes to a tool that stores it."""

import inspect
import json

from langfuse.api.dataset_items.client import DatasetItemsClient


def test_datasets_loads_each_lane_by_its_card(example, tmp_path):
    import datasets  # it reads its settings at import

    example.export("hf", tmp_path / "out", split="all")
    sizes = {
        lane: datasets.load_dataset(str(tmp_path / "out"), lane).num_rows
        for lane in datasets.get_dataset_config_names(str(tmp_path / "out"))
    }
    assert sizes == {
        "routing": {"dev": 6},
        "retrieval": {"dev": 3},
        "ranking": {"dev": 13},
        "temporal": {"rolling": 2},
    }  # an overlay gives the gold of mutation_safety, so its cases await a privacy check


def test_mlcroissant_reads_the_records(scored_by, texts, tmp_path):
    import mlcroissant

    scored_by().export("hf", tmp_path / "out", license="cc-by-4.0")
    dataset = mlcroissant.Dataset(tmp_path / "out/croissant.json")
    assert not dataset.metadata.issues.errors
    records = dataset.records("ranking-dev")
    found = {at["ranking-dev/case_id"]: at["ranking-dev/input_text"] for at in records}
    assert found == {case_id.encode(): text.encode() for case_id, text in texts.items()}


def test_a_langfuse_item_is_a_call_of_its_client(scored_by, texts, tmp_path):
    scored_by().export("langfuse", tmp_path / "out", name="people")
    names = {"datasetName": "dataset_name", "expectedOutput": "expected_output"}
    calls = [
        inspect.signature(DatasetItemsClient.create)
        .bind(None, **{names.get(key, key): value for key, value in json.loads(line).items()})
        .arguments
        for line in (tmp_path / "out/items.jsonl").read_text().splitlines()
    ]
    assert {at["metadata"]["case_id"]: at["input"]["input_text"] for at in calls} == texts
    assert {at["dataset_name"] for at in calls} == {"people-ranking"}
