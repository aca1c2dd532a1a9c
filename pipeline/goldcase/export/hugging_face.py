"""A dataset repository: Parquet for each lane and split, a card, and Croissant metadata."""

import re
from collections.abc import Iterator

import polars as pl
import yaml

from goldcase.core.names import counted
from goldcase.export import prompts
from goldcase.export.base import (
    ExportData,
    ExportFormat,
    Files,
    file_stem,
    json_file,
    json_text,
    parquet_file,
)
from goldcase.export.croissant import croissant
from goldcase.export.selection import FATES
from goldcase.report.layout import Element, Heading, as_markdown, table_of
from goldcase.report.readiness import build_lines
from goldcase.report.scores import caveats

_FIELDS = [
    "case_id and lane name a row. family_id groups related cases, which are not independent.",
    "input, input_text, input_clues and candidate_snapshot are all that a system may see.",
    "gold_target, expected_action and expected are the gold.",
    "input, input_clues, candidate_snapshot and expected are JSON text, canonical by RFC 8785.",
    "input_sha256 is of the input, and case_sha256 of that hash and the gold.",
    "Where a lane has them, question, answers, calls and grades repeat these in a simpler form.",
    "status is gate if the gold is trusted, and shadow if it is not yet.",
]
# The SPDX ids, in lower case, for which the Hub has another.
_HUB_LICENSES = {
    "odbl-1.0": "odbl",
    "odc-by-1.0": "odc-by",
    "pddl-1.0": "pddl",
    "c-uda-1.0": "c-uda",
}


def _write(data: ExportData) -> Files:
    """Return the dataset's files. An empty split is left out, since it would break loading."""
    parts = _with_natural_columns(data).partition_by("lane", "split", as_dict=True)
    paths = {
        (str(lane), str(split)): f"data/{file_stem(str(lane))}/{split}.parquet"
        for lane, split in parts
    }
    files = {path: parquet_file(parts[key]) for key, path in paths.items()}
    front = yaml.safe_dump(_front_matter(data, paths), allow_unicode=True, sort_keys=False)
    title = as_markdown([Heading(data.name)]).removeprefix("#")
    card = f"---\n{front}---\n\n{title}\n{as_markdown(_card(data))}"
    described = croissant(data, _summary(data), paths, files)
    return files | {"README.md": card.encode(), "croissant.json": json_file(described)}


def _with_natural_columns(data: ExportData) -> pl.DataFrame:
    """Return the cases with the columns that the Hub's datasets of their kind usually have."""
    rows = []
    for item in data.items:
        natural, messages = data.lane(item).natural_form(item), prompts.messages(item)
        question = {"question": messages[-1]["content"]} if natural and messages else {}
        rows.append(
            question
            | {
                key: value if key == "answers" else json_text(value)
                for key, value in natural.items()
            }
        )
    columns = dict.fromkeys(key for row in rows for key in row)
    return data.frame.with_columns(
        pl.Series(name, [row.get(name) for row in rows]) for name in columns
    )


def _front_matter(data: ExportData, paths: dict[tuple[str, str], str]) -> dict[str, object]:
    configs: dict[str, list[dict[str, str]]] = {}
    for (lane, split), path in paths.items():
        configs.setdefault(file_stem(lane), []).append({"split": split, "path": path})
    return {
        "pretty_name": data.name,
        "license": _hub_license(data.license or "unknown"),
        "tags": ["evaluation", "goldcase"],
        "configs": [{"config_name": name, "data_files": files} for name, files in configs.items()],
    }


def _hub_license(name: str) -> str:
    """Return the Hub's id for a licence such as `CC-BY-4.0`, `Apache 2.0` or `GPL-3.0-only`."""
    spdx = re.sub(r"-(?:only|or-later)$", "", "-".join(name.lower().split()))
    return _HUB_LICENSES.get(spdx, spdx)


def _summary(data: ExportData) -> str:
    return (
        f"{counted(data.frame['case_id'].n_unique(), 'evaluation case')} from build "
        f"{data.manifest.build_id}, compiled by goldcase {data.manifest.goldcase_version}."
    )


def _card(data: ExportData) -> Iterator[Element]:
    yield f"{_summary(data)} Each lane is a config."
    yield Heading("Contents")
    groups = data.frame.group_by("lane", "split", "provenance", maintain_order=True).agg(
        cases=pl.len(),
        families=pl.col("family_id").n_unique(),
        gate=(pl.col("status") == "gate").sum(),
        shadow=(pl.col("status") == "shadow").sum(),
        model_labelled=(pl.col("labeller_kind") == "model").sum(),
    )
    yield table_of(groups.to_dicts(), *groups.columns)
    yield from (Heading("Fields"), _FIELDS, Heading("Limits"))
    said = (row | {"lane_like": data.lane(row).like, "shadow": 0} for row in groups.to_dicts())
    yield [
        "Score each lane and provenance apart. The cases need not be a fair sample of traffic.",
        *dict.fromkeys(caveat for group in said for caveat in caveats(group)),
        "Each case is recorded as having passed a privacy check. The automatic scan finds contact "
        "details, ID numbers and keys, but not names or addresses.",
    ]
    yield from (Heading("What was left out"), table_of(data.counts, "lane", "cases", *FATES))
    yield from (Heading("Origin"), build_lines(data.manifest.build_id, data.manifest.window))
    raw = data.manifest.raw
    yield table_of(
        ({"file": catalog, "sha256": raw[catalog]} for catalog in data.catalogs), "file", "sha256"
    )


HUGGING_FACE = ExportFormat(_write)
