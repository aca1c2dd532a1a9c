"""A catalog: one case a record."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, Literal

from goldcase.compile.cases.catalogs import Result, Work, Worked
from goldcase.compile.cases.rows import CaseRow, CatalogSettings
from goldcase.compile.context import Context
from goldcase.compile.sources.base import LoadedSources, Source
from goldcase.compile.sources.case_files import FileFacts, check_files, read_case_file
from goldcase.core.config.base import OneOrMany
from goldcase.core.config.case_source import CaseSourceConfig
from goldcase.core.names import LIKELY_TYPO, fold, nearest, quote, storable
from goldcase.read.files import RawFile, check_readable
from goldcase.store.cache import key_of
from goldcase_schemas.fields import FIELDS


class CatalogSource(Source, CaseSourceConfig):
    kind: Literal["catalog"]
    blocking_maturity: OneOrMany = []
    refs_are_global: bool = False
    split: Literal["dev"] | None = None

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> LoadedSources:
        return LoadedSources(catalogs=[_Files(self, files, context)])

    def usual_lanes(self) -> Sequence[str]:
        return self.default_lanes or self.tool.lanes

    def with_terms(self, work: Callable[[list[CaseRow]], Result], rows: list[CaseRow]) -> Result:
        terms = CatalogSettings(
            frozenset(map(fold, self.blocking_maturity)),
            self.refs_are_global,
            self.split == "dev",
            self.id_prefix,
            self.tool.disputes_need_note,
        )
        lanes = self.tool.lanes
        for row in rows:
            row.terms = terms
            if lanes and row.fields.keys().isdisjoint(["lanes", "claim_scope"]):
                row.fields["lanes"] = lanes
        return work(rows)


@dataclass(frozen=True)
class _Kept:
    facts: FileFacts
    results: list[Any]


@dataclass(frozen=True)
class _Files:
    config: CatalogSource
    files: Sequence[RawFile]
    context: Context

    def apply(self, work: Work[Result]) -> Worked[Result]:
        work = replace(work, of=partial(self.config.with_terms, work.of))
        read = [self._read(file, work) for file in self.files]
        facts = [kept.facts for kept in read]
        check_files(self.files, facts, self.config, self.context)
        self.context.warnings.extend(self._misspelt_gold(facts))
        hashes = [(file, own.sha256) for file, own in zip(self.files, facts, strict=True)]
        return Worked(hashes, [result for kept in read for result in kept.results])

    def _read(self, file: RawFile, work: Work[Any]) -> _Kept:
        if work.key is None:
            return _Kept(*read_case_file(file, self.config, work, self.context))
        cache, masked = self.context.cache, self.context.scanner.masked
        settings = self.config.model_dump(exclude={"path", "optional"})
        key = key_of(file.name, file.source, settings, self.context.timezone, work.key)
        status, kept = check_readable(file), cache.get(key, _Kept)
        if kept and cache.holds(file.path, kept.facts.sha256):
            return kept
        facts, results = read_case_file(file, self.config, work, self.context)
        facts = replace(
            facts,
            fields=facts.fields.intersection(self.config.columns),
            headers=masked(facts.headers),
            gold_keys={masked(storable(key)): row for key, row in facts.gold_keys.items()},
            warnings=masked(facts.warnings),
        )
        cache.put(key, kept := _Kept(facts, results), ChainMap(*results))
        cache.note_hash(file.path, status, facts.sha256)
        return kept

    def _misspelt_gold(self, facts: Sequence[FileFacts]) -> Iterator[str]:
        """`expected` takes any key, so a slip in one would switch its check off unseen."""
        paths = chain(FIELDS, *self.config.tool.columns.values(), *self.config.columns.values())
        known = {at.removeprefix("expected.") for at in paths if at.startswith("expected.")}
        seen = set(known)
        for file, own in zip(self.files, facts, strict=True):
            for row, key in sorted((row, key) for key, row in own.gold_keys.items()):
                if key not in seen and (match := nearest(key, sorted(known), LIKELY_TYPO)):
                    yield (
                        f"{file.name}:{row}: no lane reads {quote(key)} in expected. "
                        f"Did you mean {quote(match)}?"
                    )
                seen.add(key)
