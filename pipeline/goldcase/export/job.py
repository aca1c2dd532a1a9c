"""The job behind `export`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import polars as pl

from goldcase.compile.config import Config
from goldcase.core.errors import ConfigError
from goldcase.core.names import counted, listing, quote, storable, suggest
from goldcase.core.results import Exported, Rows
from goldcase.export import base, hugging_face, inspect_ai, langfuse, promptfoo, trec
from goldcase.export.base import ExportData
from goldcase.export.folder import RECEIPT, check_folder, write_folder
from goldcase.export.privacy_check import now_private
from goldcase.export.selection import COLUMNS, FATES, Filters, choose
from goldcase.report.advice import APPROVE
from goldcase.store.builds import Build

TARGETS = {
    "jsonl": base.JSONL,
    "parquet": base.PARQUET,
    "inspect": inspect_ai.INSPECT,
    "promptfoo": promptfoo.PROMPTFOO,
    "trec": trec.TREC,
    "langfuse": langfuse.LANGFUSE,
    "hf": hugging_face.HUGGING_FACE,
}


@dataclass(frozen=True)
class ExportOptions:
    format: str
    out: Path
    filters: Filters
    name: str
    license: str | None


def export(
    root: Path, build: Build, config: Config, options: ExportOptions, *, is_fresh: bool
) -> Exported:
    """Write the export. `is_fresh` says that the build was compiled just now."""
    if not (target := TARGETS.get(options.format)):
        raise ConfigError(f"{quote(options.format)} is no format", suggest(options.format, TARGETS))
    check_folder(root, options.out)
    lanes = config.lanes
    screen = partial(now_private, root, config=config, is_fresh=is_fresh)
    held = [name for name, lane in lanes.items() if lane.is_ranked or not target.needs_ranked_lanes]
    judged, counts = choose(build, lanes, options.filters, held, screen)
    rows = judged.filter(fate="exported")
    if rows.is_empty():
        raise _nothing_to_export(counts, held)
    manifest = build.manifest
    catalogs = [file for file in rows["file"].unique().sort() if file in manifest.raw]
    described = storable(options.name), options.license and storable(options.license)
    data = ExportData(rows.select(COLUMNS), lanes, counts, catalogs, manifest, *described)
    files = target.write(data)
    about = {"format": options.format, "build_id": manifest.build_id, **asdict(options.filters)}
    of_folder = write_folder(options.out, files, target.starters, about | {"counts": counts})
    return Exported(
        build_id=manifest.build_id,
        format=options.format,
        out=str(options.out),
        files=[*files, RECEIPT],
        cases=rows["case_id"].n_unique(),
        lanes=counts,
        warnings=[*data.warnings, *_warnings(build, judged), *of_folder],
    )


def _nothing_to_export(counts: Rows, held: list[str]) -> ConfigError:
    totals = sum((Counter({fate: row[fate] for fate in FATES}) for row in counts), Counter[str]())
    why = ", ".join(f"{count:,} {FATES[fate]}" for fate, count in totals.items())
    fix = "Change --lane, --status or --split; `goldcase next` says what blocks a case."
    if totals["unsupported"]:
        fix = f"This format holds the lanes {listing(held)}."
    if totals["privacy_unchecked"]:
        fix = f"Record a privacy check with  {APPROVE}  and compile."
    why = f"{why} (a case counts once in each lane)" if why else "there is none in these lanes"
    return ConfigError(f"no case can be exported: {why}", fix)


def _warnings(build: Build, judged: pl.DataFrame) -> Iterator[str]:
    rows = judged.filter(fate="exported")
    absent = "so results that come back will count them as absent"
    if ids := judged.filter(fate="privacy_unchecked")["case_id"].unique().sort().to_list():
        yield (
            f"ready cases stay behind for want of a privacy check, {absent}: "
            f"{listing(ids, most=5)}. Record one with  {APPROVE}"
        )
    if ids := judged.filter(fate="private")["case_id"].unique().sort().to_list():
        yield f"{counted(len(ids), 'case')} of this build may not leave by today's privacy rules"
    if not judged.filter(
        pl.col("split").is_in(rows["split"].implode()), fate="filtered"
    ).is_empty():
        yield f"--status leaves ready cases behind, {absent}"
    if held := rows.filter(split="holdout")["case_id"].n_unique():
        yield f"this has the gold of {counted(held, 'holdout case')}; keep it from whoever tunes"
    if archives := set(build.read("archives")["source"]) & set(rows["source"]):
        yield f"the specs of {listing(sorted(archives))} are not exported: no one approved them"
