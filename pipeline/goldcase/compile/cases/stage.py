"""Turn catalogs, overlays, judgements and approvals into cases.

Each row is checked on its own, in batches. Only then are the rows set beside each other, by
their entries: which of them are cases, in which families, and on which side of the split.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from goldcase.compile.cases.catalogs import CaseSources
from goldcase.compile.cases.checking import Checker
from goldcase.compile.cases.entries import Frames
from goldcase.compile.cases.families import Member, find_families, own_tie, swallowing
from goldcase.compile.cases.merge import lost_rows, reject_repeats
from goldcase.compile.cases.remarks import Remarks, reject_unknown
from goldcase.compile.cases.rows import CaseFile, CaseRow
from goldcase.compile.cases.screening import idle_allowances
from goldcase.compile.cases.splits import assign_splits
from goldcase.compile.config import Config
from goldcase.core.names import counted, listing, quote
from goldcase.core.privacy.scanner import Scanner
from goldcase.read.files import RawFile
from goldcase.store.lock import Lock

_WARNINGS = {
    "has_finding": "personal data or a secret blocks {}. `goldcase explain ID` says where it is",
    "is_masked": "personal data or a secret is masked in an unmapped column of {}",
    "has_overlay_conflict": (
        "an overlay and the judgements give different gold, which blocks {}. "
        "`goldcase explain ID` shows both"
    ),
}


@dataclass(frozen=True)
class Settled:
    files: list[CaseFile]  # the catalogs, then all that is said of their cases
    cases: pl.DataFrame  # the entries that are cases, with `at`, `family_id` and `split`
    shared_ties: pl.DataFrame
    warnings: list[str]
    split_warnings: list[str]  # no part of a build, since the next compile would not repeat them

    @property
    def tasks(self) -> set[str]:
        return set(self.cases["task"].drop_nulls().to_list())


def checker_for(sources: CaseSources, config: Config, lock: Lock, scanner: Scanner) -> Checker:
    return Checker(scanner, config.lanes, config.gold, Remarks.of(sources, scanner), lock.bindings)


def settle(
    sources: CaseSources,
    catalogs: Sequence[tuple[RawFile, str]],
    frames: Frames,
    config: Config,
    lock: Lock,
    scanner: Scanner,
) -> Settled:
    """`frames` are those of `entries`, for all the batches. `lock` gains what must be kept."""
    entries, warnings = frames["entries"].with_row_index("at").cast({"at": pl.Int64}), list[str]()
    files, cases = _without_repeats(catalogs, entries, frames["faults"], warnings)
    reject_unknown(sources, set(cases["pseudonym"].to_list()))
    for _, case_id, key, name, seen in frames["bindings"].join(cases, "at", "semi").iter_rows():
        lock.bindings[case_id, key, name] = seen

    _record_checks(cases, lock)
    ties = _resolved(frames["ties"].join(cases, "at", "semi", maintain_order="left"), cases)
    hashes = ties.group_by("at", maintain_order=True).agg("hash")["hash"]
    marks = (cases[name].to_list() for name in ("is_rolling", "is_always_seen"))
    members = list(map(Member, cases["case_id"].to_list(), hashes.to_list(), *marks))
    families = find_families(members)
    moves = assign_splits(families, config.split.holdout, lock)
    cases = cases.with_columns(
        pl.Series(name, [getattr(member, name) for member in members], pl.String)
        for name in ("family_id", "split")
    )
    shared, files = _shared(ties, cases), [*files, *sources.remarks]

    warnings += (warning for file in files for warning in lost_rows(file))
    warnings += [*_unexplained(cases), *_flagged(cases), *swallowing(families, shared)]
    warnings += idle_allowances({member.case_id for member in members}, scanner)
    return Settled(files, cases, shared, warnings, moves)


def _without_repeats(
    catalogs: Sequence[tuple[RawFile, str]],
    entries: pl.DataFrame,
    faults: pl.DataFrame,
    warnings: list[str],
) -> tuple[list[CaseFile], pl.DataFrame]:
    """The files list only the rows that were faulty, or that share an id."""
    raw = {(file.source, file.name): file for file, _ in catalogs}
    is_repeated = entries["case_id"].is_duplicated()
    columns = ("at", "source", "file", "row", "case_id", "fingerprint")
    repeated = {
        at: CaseRow(raw[source, name], row, case_id, {"fingerprint": fingerprint})
        for at, source, name, row, case_id, fingerprint in entries.filter(is_repeated)[
            columns
        ].rows()
    }
    faulty = (
        CaseRow(raw[source, name], row, case_id, rejection=(reason, detail))
        for source, name, row, case_id, reason, detail in faults.iter_rows()
    )
    listed = defaultdict(list)
    for row in sorted([*repeated.values(), *faulty], key=lambda row: row.row):
        listed[row.file.source, row.file.name].append(row)
    counts = entries.filter(~is_repeated).group_by("source", "file").len()
    others = {(source, name): count for source, name, count in counts.iter_rows()}
    files = [
        CaseFile(file, sha256, listed[key], others.get(key, 0))
        for key, (file, sha256) in zip(raw, catalogs, strict=True)
    ]
    reject_repeats(files, warnings)
    lost = [at for at, row in repeated.items() if row.rejection]
    return files, entries.filter(~pl.col("at").is_in(lost))


def _record_checks(cases: pl.DataFrame, lock: Lock) -> None:
    """The lock keeps a failed check after its case is mended or gone, for older builds' sake."""
    checked = cases.select("case_id", "input_sha256", "passed_check").drop_nulls()
    failed, passed = (checked.filter(passed_check=at).drop("passed_check") for at in (False, True))
    if lock.failed_checks:
        lock.failed_checks -= set(passed.iter_rows())
    lock.failed_checks |= set(failed.iter_rows())


def _resolved(ties: pl.DataFrame, cases: pl.DataFrame) -> pl.DataFrame:
    """A `catalog_ref` that is no case's id may be the ids of some, without their prefix."""
    is_ref = (pl.col("tie") == "catalog_ref") & ~pl.col("value").is_in(cases["case_id"].implode())
    meant = cases.select(ref="own_id", meant="case_id")
    ties = ties.with_columns(ref=pl.when(is_ref).then("value"))
    ties = ties.join(meant, "ref", "left", maintain_order="left_right")
    hashes = {case_id: own_tie(case_id).hashed for case_id in ties["meant"].drop_nulls()}
    hashed = pl.col("meant").replace_strict(hashes, default=None, return_dtype=pl.String)
    return ties.select(
        "at", "tie", value=pl.coalesce("meant", "value"), hash=pl.coalesce(hashed, "hash")
    ).unique(["at", "hash"], keep="first", maintain_order=True)


def _shared(ties: pl.DataFrame, cases: pl.DataFrame) -> pl.DataFrame:
    """The rows of `family_ties`, and the hash of each."""
    shared = ties.filter(pl.col("hash").is_duplicated()).join(cases, "at")
    first = pl.col("at").min().over("family_id")
    is_hidden = pl.col("is_withheld").any().over("hash")
    return shared.sort(first, "at", "tie", "value", "hash").select(
        "case_id", "family_id", "tie", pl.when(~is_hidden).then("value"), "hash"
    )


def _unexplained(cases: pl.DataFrame) -> Iterator[str]:
    for case_id, place in cases["case_id", "unexplained_ruling"].drop_nulls().iter_rows():
        yield f"{place}: the ruling on {quote(case_id)} needs a note to count"


def _flagged(cases: pl.DataFrame) -> Iterator[str]:
    for flag, warning in _WARNINGS.items():
        if names := cases.filter(flag)["case_id"].to_list():
            yield warning.format(f"{counted(len(names), 'case')}: {listing(names, most=3)}")
