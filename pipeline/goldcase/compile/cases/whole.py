"""The cases as whole objects, for the commands that work on them one by one."""

from dataclasses import dataclass

from goldcase.compile.cases import entries
from goldcase.compile.cases.case import Case
from goldcase.compile.cases.catalogs import CaseSources, Work
from goldcase.compile.cases.checking import Checked
from goldcase.compile.cases.rows import CaseFile, CaseRow
from goldcase.compile.cases.stage import checker_for, settle
from goldcase.compile.cases.statements import Judgement, Statement
from goldcase.compile.config import Config
from goldcase.core.privacy.scanner import Scanner
from goldcase.store.lock import Lock


@dataclass(frozen=True)
class Cases:
    files: list[CaseFile]
    by_id: dict[str, Case]
    judgements: dict[str, list[Judgement]]
    approvals: dict[str, list[Statement]]
    task_ids: set[str]


def whole_cases(sources: CaseSources, config: Config, lock: Lock, scanner: Scanner) -> Cases:
    checker = checker_for(sources, config, lock, scanner)

    def check(rows: list[CaseRow]) -> tuple[list[Checked], entries.Frames]:
        checked = checker.check(rows)
        return checked, entries.entry_frames(rows, checked, checker.scanner)

    worked = [catalog.apply(Work(check)) for catalog in sources.catalogs]
    results = [result for catalog in worked for result in catalog.results]
    frames = entries.joined([frames for _, frames in results], entries.SCHEMAS)
    files = [file for catalog in worked for file in catalog.files]
    settled = settle(sources, files, frames, config, lock, scanner)
    checked = [one for batch, _ in results for one in batch]
    found = {case_id: checked[at] for case_id, at in settled.cases["case_id", "at"].iter_rows()}
    return Cases(
        settled.files,
        {case_id: one.case for case_id, one in found.items()},
        {case_id: one.judgements for case_id, one in found.items() if one.judgements},
        {case_id: one.approvals for case_id, one in found.items() if one.approvals},
        settled.tasks,
    )
