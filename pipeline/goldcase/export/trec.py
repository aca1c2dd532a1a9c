"""Topics, qrels and the frozen order as a run, for trec_eval and ir_measures."""

import re
from collections import defaultdict
from urllib.parse import quote

from goldcase.core.names import counted
from goldcase.export.base import ExportData, ExportFormat, Files, file_stem, json_lines, json_text
from goldcase.lanes.predictions import names_in

_BREAKS_A_LINE = re.compile(r"[\s%\x00-\x1f]|^#")


def _write(data: ExportData) -> Files:
    lines: dict[str, list[str]] = defaultdict(list)
    unjudged = 0
    for item in data.items:
        stem, topic = file_stem(item["lane"]), _word(item["case_id"])
        refs = names_in(
            candidate["candidate_ref"] for candidate in item["candidate_snapshot"] or ()
        )
        asked = item["input_text"] or item["input"] or item["input_clues"]
        query = asked if isinstance(asked, str) else json_text(asked)
        lines[f"{stem}.topics.tsv"].append(f"{topic}\t{' '.join(query.split())}")
        # trec_eval orders by score and ignores the rank, so no two scores may be equal.
        lines[f"{stem}.snapshot.run"] += (
            f"{topic} Q0 {_word(ref)} {rank} {len(refs) - rank + 1} snapshot"
            for rank, ref in enumerate(refs, 1)
        )
        if gains := data.lane(item).relevance(item):
            kind = "" if item["provenance"] == "real" else f".{item['provenance']}"
            lines[f"{stem}{kind}.qrels"] += (
                f"{topic} 0 {_word(ref)} {gain}"
                for ref, gain in (dict.fromkeys(refs, 0) | gains).items()
            )
        unjudged += not gains
    if unjudged:
        data.warnings.append(
            f"the qrels leave out {counted(unjudged, 'topic')} with nothing relevant, which "
            "trec_eval would score as 0. Answer them too: goldcase scores them"
        )
    texts = {name: "\n".join([*found, ""]).encode() for name, found in lines.items() if found}
    topics = ({"topic": _word(item["case_id"])} | item for item in data.items)
    return texts | {"cases.jsonl": json_lines(topics)}


def _word(name: str) -> str:
    return _BREAKS_A_LINE.sub(lambda found: quote(found[0], safe=""), name)


TREC = ExportFormat(_write, needs_ranked_lanes=True)
