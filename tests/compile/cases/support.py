"""Frames of cases without a workspace, for testing rules without a compile."""

from pathlib import Path

import polars as pl

from goldcase.compile.cases.frames import CaseFrames
from goldcase.compile.cases.instants import with_instants
from goldcase.compile.cases.normalise import Normaliser
from goldcase.compile.cases.rows import CaseRow
from goldcase.core.config.privacy import PrivacyConfig
from goldcase.core.config.source import SourceConfig
from goldcase.core.privacy.scanner import Scanner
from goldcase.lanes.registry import LANES
from goldcase.read.files import RawFile

FILE = RawFile(Path("cases.jsonl"), "cases.jsonl", "book", SourceConfig(kind="catalog", path=["*"]))


def case_frames(*cases, lanes=LANES):
    rows = [
        CaseRow(FILE, number, case["case_id"], {key: case[key] for key in case if key != "case_id"})
        for number, case in enumerate(cases, 1)
    ]
    with_instants(rows, FILE, "UTC")
    frames = Normaliser(Scanner(PrivacyConfig(), "key"), lanes, {})(rows)
    return CaseFrames.of({name: frame.lazy() for name, frame in frames.items()}, pl.Series([]))
