"""The archives' tables: their specs, and how the gold fits them."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from goldcase.compile.cases.corpus import Corpus
from goldcase.compile.cases.entries import Frames
from goldcase.compile.cases.stage import Settled
from goldcase.core.canonical import sha256
from goldcase.core.names import counted, listing
from goldcase.core.privacy.scanner import Scanner
from goldcase_schemas.tables import frame_of


def corpus_tables(
    corpora: Sequence[Corpus],
    settled: Settled,
    frames: Frames,
    scanner: Scanner,
    warnings: list[str],
) -> Frames:
    rows: dict[str, list[Any]] = {"corpus": [], "archives": [], "absent_specs": []}
    for corpus in corpora:
        own = settled.cases.filter(source=corpus.source)
        gold = frames["direct_gold"].join(own, "at", maintain_order="left")
        rows["corpus"] += _spec_rows(corpus, scanner, warnings)
        rows["archives"].append(_summary(corpus, own.height, gold))
        rows["absent_specs"] += gold.filter("is_absent")["source", "case_id", "spec_id"].rows()
    return {table: frame_of(table, rows[table]) for table in rows if corpora}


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


def _summary(corpus: Corpus, cases: int, gold: pl.DataFrame) -> dict[str, Any]:
    sizes, absent = gold["at"].unique_counts().to_list(), gold.filter("is_absent")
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
        "with_absent": absent["at"].n_unique(),
    }
