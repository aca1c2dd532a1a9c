"""The archives' tables: their specs, and how the gold fits them."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from goldcase.cases.canonical import sha256
from goldcase.cases.case import Case
from goldcase.cases.corpus import Corpus
from goldcase.cases.stage import Cases
from goldcase.names import counted, listing
from goldcase.privacy.scanner import Scanner
from goldcase_schemas.tables import frame_of


def corpus_tables(cases: Cases, scanner: Scanner, warnings: list[str]) -> dict[str, pl.DataFrame]:
    rows: dict[str, list[Any]] = {"corpus": [], "archives": [], "absent_specs": []}
    for corpus in cases.files.corpora:
        own = [at for at in cases.by_id.values() if at.row.file.source == corpus.source]
        rows["corpus"] += _spec_rows(corpus, scanner, warnings)
        rows["archives"].append(_summary(corpus, own))
        rows["absent_specs"] += (
            (corpus.source, case.row.case_id, scanner.pseudonym(spec_id))
            for case in own
            for spec_id in case.absent_specs
        )
    return {table: frame_of(table, rows[table]) for table in rows if cases.files.corpora}


def _spec_rows(corpus: Corpus, scanner: Scanner, warnings: list[str]) -> Iterator[tuple[str, ...]]:
    is_allowed, masked = scanner.config.reason_to_allow(corpus.source, "corpus"), []
    for spec in corpus.specs:
        text = spec.blind if is_allowed else scanner.masked(spec.blind)
        masked += [spec.id] if text != spec.blind else []
        yield corpus.source, spec.id, spec.file, text, sha256(spec.text)
    if masked:
        warnings.append(
            f"sources.{corpus.source}: personal data or a secret is masked in "
            f"{counted(len(masked), 'spec')}: {listing(masked, most=3)}. "
            '[[privacy.allow]] with  field = "corpus"  can allow it'
        )


def _summary(corpus: Corpus, cases: list[Case]) -> dict[str, Any]:
    gold = [set(map(str, case.values.get("expected.direct", ()))) for case in cases]
    return {
        "source": corpus.source,
        "corpus_sha256": corpus.sha256,
        "specs": len(corpus.ids),
        "cases": len(cases),
        "with_gold": sum(map(bool, gold)),
        "with_several": sum(len(ids) > 1 for ids in gold),
        "most_gold": max(map(len, gold), default=0),
        "gold_ids": len(set().union(*gold)),
        "absent_ids": len({spec_id for case in cases for spec_id in case.absent_specs}),
        "with_absent": sum(bool(case.absent_specs) for case in cases),
    }
