"""An archive of spec changes: each is a case, and the specs that it changed are its gold."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from goldcase.compile.cases.batches import MappedRows
from goldcase.compile.cases.corpus import Corpus, Spec
from goldcase.compile.cases.instants import with_instants
from goldcase.compile.cases.rows import CaseFile, CaseRow, CatalogSettings, merged, nested
from goldcase.compile.cases.values import from_cell
from goldcase.compile.context import Context
from goldcase.compile.sources.base import LoadedSources, Source, default_lanes
from goldcase.core.config.base import SettingError
from goldcase.core.config.case_source import FieldMapping
from goldcase.core.errors import InputError
from goldcase.core.names import counted, listing
from goldcase.lanes.sets import SetsLane
from goldcase.read.archive import ArchiveLayout, Change, find_archive, parse_proposal
from goldcase.read.files import RawFile, reading
from goldcase.read.text import Text

_DATED = re.compile(r"(?:(\d{4}-\d\d-\d\d)[-_ ])?(.+)", re.DOTALL)
_NAME = re.compile(r"[A-Za-z0-9_]+(?:-[A-Za-z0-9_]+)*")
_USUAL = {"lanes": [SetsLane.name], "provenance": "mined", "source_tier": "first_party"}
_OF_RECORDS = {"columns", "preset", "sheet", "records", "time_format", "delimiter", "header_row"}


class ArchiveSource(Source, FieldMapping):
    kind: Literal["archive"]
    id_prefix: str = ""
    split: Literal["dev"] | None = None

    @field_validator("path")
    @classmethod
    def _one_folder(cls, folders: list[str]) -> list[str]:
        if len(folders) > 1:
            raise SettingError((), "an archive is one folder", "Give each a source of its own.")
        return folders

    @model_validator(mode="after")
    def _has_no_records(self) -> Self:
        for key in sorted(self.model_fields_set & _OF_RECORDS):
            raise SettingError((key,), "it has no effect on an archive", "Remove it.")
        return self

    def find(self, root: Path, name: str) -> list[RawFile]:
        return find_archive(root, name, self)

    def places(self) -> tuple[list[str], list[str]]:
        return [], self.path

    def usual_lanes(self) -> Sequence[str]:
        return default_lanes(self) or list(_USUAL["lanes"])

    def load(self, name: str, files: Sequence[RawFile], context: Context) -> LoadedSources:
        if not files and self.optional:
            return LoadedSources()
        context.progress(f"mining {self.path[0]}")
        layout = ArchiveLayout.of(self.path[0], files)
        hashes = {file.name: _sha256(file) for file in files}
        names = {_dated(change.name)[1] for change in layout.changes}
        names = {name for name in names if "-" in name} - {spec_id for spec_id, _ in layout.specs}
        names |= {change.name for change in layout.changes if _dated(change.name)[0]}
        specs = [_spec(*found, names, context) for found in layout.specs]
        corpus = Corpus(name, specs, hashes)
        if self.sha256 and corpus.sha256 != self.sha256.lower():
            raise InputError(
                f"the specs of {self.path[0]} are not those that sources.{name}.sha256 pins",
                f'Restore them, or pin  sha256 = "{corpus.sha256}"',
            )
        settings = CatalogSettings(is_dev=self.split == "dev", id_prefix=self.id_prefix)
        without_why: list[str] = []
        rows = [
            replace(self._mined(change, corpus.ids, without_why, context), settings=settings)
            for change in layout.changes
        ]
        if rows:
            with_instants(rows, rows[0].file, self.zone(context.timezone))
        context.warnings.extend(self._warnings(layout, without_why))
        cases = [CaseFile(row.file, hashes[row.file.name], [row]) for row in rows]
        return LoadedSources(catalogs=[MappedRows(cases)], corpora=[corpus])

    def _mined(
        self, change: Change, spec_ids: Collection[str], without_why: list[str], context: Context
    ) -> CaseRow:
        day, name = _dated(change.name)
        proposal = parse_proposal(_text(change.file, context) if change.has_proposal else "")
        fields: dict[str, Any] = {"observed_at": day} if day else {}
        if proposal.body.strip():
            fields["input_text"] = f"{proposal.title or name}\n\n{proposal.why}".strip()
            without_why += [] if proposal.why else [change.name]
        related = [
            spec_id
            for spec_id in spec_ids
            if spec_id not in change.deltas and _names(proposal.body, spec_id)
        ]
        direct = {"direct": sorted(change.deltas)} if change.deltas else {}
        fields["expected"] = direct | {"related": sorted(related)}
        defaults: dict[str, Any] = _USUAL
        for path, default in self.defaults.items():
            defaults = merged(defaults, nested(path, from_cell(path, default)))
        return CaseRow(change.file, 1, self.id_prefix + change.name, merged(defaults, fields))

    def _warnings(self, layout: ArchiveLayout, without_why: Sequence[str]) -> Iterator[str]:
        for what, found in (("change", layout.changes), ("spec", layout.specs)):
            if not found:
                yield f"{self.path[0]} has no {what}"
        if strays := [file.name for file in layout.strays]:
            yield f"not read, since no change or spec has them: {listing(strays, most=3)}"
        if without_why:
            yield (
                f"{self.path[0]} has {counted(len(without_why), 'proposal')} with no Why, so the "
                f"task is the title alone: {listing(without_why, most=3)}"
            )


def _dated(folder: str) -> tuple[str | None, str]:
    parts = _DATED.fullmatch(folder)
    return (parts[1], parts[2]) if parts else (None, folder)


def _names(text: str, spec_id: str) -> bool:
    """Return whether the text has a spec's id as a whole name, so "cli" is not in "cli-init"."""
    whole = rf"(?<![A-Za-z0-9])(?<![A-Za-z0-9][-_]){re.escape(spec_id)}(?![-_]?[A-Za-z0-9])"
    return spec_id in text and bool(re.search(whole, text))


def _spec(spec_id: str, file: RawFile, changes: Collection[str], context: Context) -> Spec:
    # Archiving writes "created by archiving change NAME" into a spec, which gives the answer away.
    text = _text(file, context)
    blind = _NAME.sub(lambda word: "[change]" if word[0] in changes else word[0], text)
    return Spec(spec_id, file.name, text, blind)


def _sha256(file: RawFile) -> str:
    with reading(file) as sha256:
        return sha256.result()


def _text(file: RawFile, context: Context) -> str:
    text = Text(file)
    whole = re.sub(r"\r{1,2}\n|\r", "\n", text.whole())
    context.warnings.extend(text.warnings())
    return whole
