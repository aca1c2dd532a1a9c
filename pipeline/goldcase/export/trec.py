"""Topics, qrels and the frozen order as a run, for trec_eval and ir_measures."""

import re
from collections import defaultdict
from urllib.parse import quote

from goldcase.core.names import counted
from goldcase.core.results import Row
from goldcase.export import prompts
from goldcase.export.base import ExportData, ExportFormat, Files, file_stem, json_lines, json_text
from goldcase.scoring.lanes.base import names_in
from goldcase.scoring.lanes.replay import gains_of
from goldcase_schemas.vocabulary import NO_TARGET

_BREAKS_A_LINE = re.compile(r"[\s%\x00-\x1f]|^#")


def _write(cargo: ExportData) -> Files:
    lines: dict[str, list[str]] = defaultdict(list)
    unjudged = 0
    for item in cargo.items:
        stem, topic = file_stem(item["lane"]), _word(item["case_id"])
        refs = names_in(at["candidate_ref"] for at in item["candidate_snapshot"] or ())
        query = item["input_text"] or json_text(prompts.request(item).get("input_clues"))
        lines[f"{stem}.topics.tsv"].append(f"{topic}\t{' '.join(query.split())}")
        # trec_eval orders by score and ignores the rank, so no two scores may be equal.
        lines[f"{stem}.snapshot.run"] += (
            f"{topic} Q0 {_word(ref)} {rank} {len(refs) - rank + 1} snapshot"
            for rank, ref in enumerate(refs, 1)
        )
        if gains := _gains(item, cargo.like(item)):
            kind = "" if item["provenance"] == "real" else f".{item['provenance']}"
            lines[f"{stem}{kind}.qrels"] += (
                f"{topic} 0 {_word(ref)} {gain}"
                for ref, gain in (dict.fromkeys(refs, 0) | gains).items()
            )
        unjudged += not gains
    if unjudged:
        cargo.warnings.append(
            f"the qrels leave out {counted(unjudged, 'topic')} with nothing relevant, which "
            "trec_eval would score as 0. Answer them too: goldcase scores them"
        )
    texts = {name: "\n".join([*found, ""]).encode() for name, found in lines.items() if found}
    topics = ({"topic": _word(item["case_id"])} | item for item in cargo.items)
    return texts | {"cases.jsonl": json_lines(topics)}


def _gains(item: Row, like: str) -> dict[str, int]:
    if like == "replay":
        return gains_of(item["expected"]["used"])
    if like == "sets":
        return dict.fromkeys(names_in(item["expected"]["direct"]), 1)
    return {} if item["gold_target"] in NO_TARGET else {item["gold_target"]: 1}


def _word(name: str) -> str:
    return _BREAKS_A_LINE.sub(lambda found: quote(found[0], safe=""), name)


TREC = ExportFormat(_write, holds=("retrieval", "ranking", "sets", "replay"))
