"""The cases, held in memory so that showing one takes as long however many there are."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import polars as pl

from goldcase.authoring.editor import Editor
from goldcase.authoring.labelling import blind
from goldcase.authoring.labelling.questions import Questions
from goldcase.authoring.open_cases import OpenCase
from goldcase.compile.cases.tables import judgement_rows
from goldcase.compile.config import Config
from goldcase.core import duck
from goldcase.core.config.load import CONFIG_FILE
from goldcase.core.errors import GoldcaseError
from goldcase.core.file_hashes import stamp_of
from goldcase.core.privacy.masks import new_key
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.results import Row, Rows
from goldcase.store.database import view_sql

_ABOUT_CASES = ("judgements", "approvals", "ratings")  # these change with every answer


class HeldCases:
    """All that the app shows of the cases, which needs neither the cache nor a lock."""

    def __init__(self, editor: Editor, stamps: list[object]) -> None:
        self.editor, self.stamps = editor, stamps
        # With a key of its own, since one added to the lock would conflict between clones.
        self.masked = Scanner(editor.config.privacy, new_key()).masked
        self.questions = Questions(editor.cases)
        self.by_id = {case.id: case for case in editor.cases.where(pl.lit(True))}
        frames = editor.cases.labelled.frames
        snapshots = frames.snapshots.collect()
        self._snapshots = snapshots["candidate_snapshot"]
        self._places = {index: place for place, index in enumerate(snapshots["index"])}
        self._frames = replace(frames, snapshots=snapshots.lazy())

    def candidates(self, case: OpenCase, person: str) -> dict[str, Row]:
        snapshot = json.loads(self._snapshots[self._places[case.values["index"]]] or "[]")
        return blind.shuffled(case, snapshot, person)

    def shown(self, case: OpenCase, person: str, hide: Sequence[str]) -> Row:
        """Return what anyone may see of a case: its input, its candidates and its guidelines."""
        cards = [
            {"ref": ref, "fields": blind.card_of(candidate, hide)}
            for ref, candidate in self.candidates(case, person).items()
        ]
        lanes = [{"name": lane.name, "guidelines": lane.guidelines} for lane in case.lanes]
        return {"case_id": case.id, "lanes": lanes, "cards": cards} | blind.inputs_of(case, hide)

    def content_sha256(self, case: OpenCase) -> str:
        return str(self._frames.content_hashes(pl.Series([case.values["index"]])).row(0)[1])

    @cached_property
    def agreement(self) -> Rows:
        """Return the rows of the view `agreement`, with every answer that was on disk."""
        cases = self._frames.cases
        tables = {
            "cases": cases["source", "case_id"],
            "judgements": judgement_rows(self.editor.cases.labelled, cases),
            "candidates": cases.select("case_id", candidate_ref="refs")
            .explode("candidate_ref", empty_as_null=False)
            .drop_nulls(),
        }
        with duck.connect() as database:
            for name, frame in tables.items():
                database.register(name, frame.to_arrow())
            return pl.DataFrame(database.sql(view_sql("agreement")).to_arrow_table()).to_dicts()


def stamps_of(root: Path, config: Config) -> list[object]:
    """Return a value that changes when goldcase.toml or a file that makes up the cases does."""
    paths = [root / CONFIG_FILE]
    for name, source in config.without_exports().sources.items():
        with suppress(GoldcaseError):  # which reading them will report
            if source.kind not in _ABOUT_CASES:
                paths += (file.path for file in source.find(root, name))
    stamps: list[object] = []
    for path in paths:
        with suppress(OSError):
            stamps.append((path, stamp_of(os.stat(path))))
    return stamps
