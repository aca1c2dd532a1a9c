"""The specs that an archive's cases are about, and the tables that describe them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import polars as pl

from goldcase.compile.cases.batches import INDEX, Frames
from goldcase.compile.cases.frames import CaseFrames
from goldcase.core.canonical import sha256
from goldcase.core.names import counted, listing
from goldcase.core.privacy.scanner import Scanner
from goldcase_schemas.tables import dtypes, frame_of


@dataclass(frozen=True)
class Spec:
    id: str
    file: str
    text: str  # with line feeds, however it was saved
    blind: str  # as scorers get it


@dataclass(frozen=True)
class Corpus:
    source: str
    specs: list[Spec]
    hashes: dict[str, str]  # of every file of the archive that was read

    @cached_property
    def ids(self) -> frozenset[str]:
        return frozenset(spec.id for spec in self.specs)

    @cached_property
    def sha256(self) -> str:
        """Return the hash of what `sha256sum` prints for the specs, in the order of their paths."""
        paths = {f"{spec.id}/{PurePosixPath(spec.file).name}": spec.text for spec in self.specs}
        return sha256("".join(f"{sha256(paths[path])}  {path}\n" for path in sorted(paths)))


def named_specs(frames: CaseFrames, corpora: Sequence[Corpus], scanner: Scanner) -> pl.DataFrame:
    """Return each spec that is an archive case's direct gold, and whether the corpus lacks it."""
    ids = {corpus.source: corpus.ids for corpus in corpora}
    cases = frames.cases["index", "source", "case_id"].filter(pl.col("source").is_in(list(ids)))
    gold = cases.join(
        frames.gold.filter("is_valid", field="expected.direct"), "index", maintain_order="left"
    )
    rows = [
        (index, source, case_id, scanner.pseudonym(spec_id), spec_id not in ids[source])
        for index, source, case_id, value in gold["index", "source", "case_id", "value"].iter_rows()
        for spec_id in sorted({str(name).strip() for name in json.loads(value)})
    ]
    return pl.DataFrame(
        rows, INDEX | dtypes("absent_specs") | {"is_absent": pl.Boolean}, orient="row"
    )


def corpus_tables(
    corpora: Sequence[Corpus], frames: CaseFrames, scanner: Scanner
) -> tuple[Frames, list[str]]:
    """Return the archives' tables, which say how the gold fits their specs, and any warnings."""
    rows: dict[str, list[Any]] = {"corpus": [], "archives": [], "absent_specs": []}
    named, warnings = named_specs(frames, corpora, scanner), list[str]()
    for corpus in corpora:
        gold = named.filter(source=corpus.source)
        rows["corpus"] += _spec_rows(corpus, scanner, warnings)
        rows["archives"].append(
            _summary(corpus, frames.cases.filter(source=corpus.source).height, gold)
        )
        rows["absent_specs"] += gold.filter("is_absent")["source", "case_id", "spec_id"].rows()
    return {table: frame_of(table, rows[table]) for table in rows if corpora}, warnings


def _spec_rows(corpus: Corpus, scanner: Scanner, warnings: list[str]) -> Iterator[tuple[str, ...]]:
    masked = []
    for spec in corpus.specs:
        is_allowed = scanner.allows(corpus.source, "corpus", spec.blind)
        text = spec.blind if is_allowed else scanner.masked(spec.blind)
        masked += [spec.id] if text != spec.blind else []
        yield corpus.source, spec.id, spec.file, text, sha256(spec.text)
    if masked:
        warnings.append(
            f"sources.{corpus.source}: personal data or a secret is masked in "
            f"{counted(len(masked), 'spec')}: {listing(masked, most=3)}. "
            '[[privacy.allow]] with  field = "corpus"  can allow it'
        )


def _summary(corpus: Corpus, cases: float, gold: pl.DataFrame) -> dict[str, Any]:
    sizes, absent = gold["index"].unique_counts().to_list(), gold.filter("is_absent")
    return {
        "source": corpus.source,
        "corpus_sha256": corpus.sha256,
        "specs": len(corpus.ids),
        "cases": cases,
        "with_gold": len(sizes),
        "with_several": sum(size > 1 for size in sizes),
        "most_gold": max(sizes, default=0),
        "gold_ids": gold["spec_id"].n_unique(),
        "absent_ids": absent["spec_id"].n_unique(),
        "with_absent": absent["index"].n_unique(),
    }
