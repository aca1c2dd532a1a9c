"""Read the catalogs, overlays, judgements and approvals, and join them into labelled cases.

A compile starts from these cases, and so do `draft`, `edit`, `label` and `approve`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from goldcase.compile.cases import normalise, statements
from goldcase.compile.cases.adjudication import adjudicate, apply_approvals
from goldcase.compile.cases.batches import ORIGIN, RowSource, Work, read_frames
from goldcase.compile.cases.corpus import Corpus, named_specs
from goldcase.compile.cases.frames import CaseFrames
from goldcase.compile.cases.judged_gold import GoldChecker, typed_answers, with_judged_gold
from goldcase.compile.cases.normalise import Normaliser
from goldcase.compile.cases.overlays import overlays_by_case
from goldcase.compile.cases.privacy import unused_allowances
from goldcase.compile.cases.records import lost_row_warnings, reject_duplicates, reject_unknown
from goldcase.compile.cases.rows import CaseFile, CaseRow
from goldcase.compile.cases.standings import valid_until_now, with_standings
from goldcase.compile.cases.statements import (
    Statement,
    StatementParser,
    parse_approval,
    parse_judgement,
)
from goldcase.compile.context import Context
from goldcase.core.config.tables import GoldConfig
from goldcase.core.names import counted, fold, listing, quote
from goldcase.core.person_names import first_spellings
from goldcase.core.privacy.scanner import Scanner
from goldcase.lanes.registry import Lanes
from goldcase.store.lock import Bindings

_FLAG_WARNINGS = {
    "has_finding": "personal data or a secret blocks {}. `goldcase explain ID` says where it is",
    "is_masked": "personal data or a secret is masked in an unmapped column of {}",
    "has_overlay_conflict": (
        "an overlay and the judgements give different gold, which blocks {}. "
        "`goldcase explain ID` shows both"
    ),
}


@dataclass(frozen=True)
class CaseSources:
    """The sources of cases, and of what is said about them."""

    catalogs: list[RowSource] = field(default_factory=list)
    overlays: list[RowSource] = field(default_factory=list)
    judgements: list[RowSource] = field(default_factory=list)
    approvals: list[RowSource] = field(default_factory=list)
    corpora: list[Corpus] = field(default_factory=list)


@dataclass(frozen=True)
class LabelledCases:
    frames: CaseFrames
    judgements: pl.DataFrame
    answers: pl.DataFrame
    approvals: pl.DataFrame
    bindings: Bindings
    files: list[CaseFile]
    records: pl.DataFrame  # of all the files
    row_lanes: pl.LazyFrame  # the lanes of every catalog row that could be read, by its origin
    warnings: list[str]


@dataclass(frozen=True)
class _Statements:
    files: list[CaseFile]
    records: pl.DataFrame
    rows: pl.DataFrame  # those of known cases, with `case`, `case_id` and `lanes`
    answers: pl.DataFrame


def labelled_cases(
    sources: CaseSources, lanes: Lanes, gold: GoldConfig, known: Bindings, context: Context
) -> LabelledCases:
    """Return the cases with their overlays, judgements and approvals applied."""
    scanner = context.scanner
    overlay_files = [file for source in sources.overlays for file in source.read(context)]
    overlays, overlay_records = overlays_by_case(overlay_files, scanner)
    normaliser = Normaliser(scanner, {fold(name): lane for name, lane in lanes.items()}, overlays)
    work = Work(
        normaliser,
        [
            lanes,
            [
                (file.file.name, file.sha256, file.file.config, file.file.source)
                for file in overlay_files
            ],
        ],
    )
    catalog_files, rows = read_frames(sources.catalogs, work, normalise.SCHEMAS, context)
    records, warnings = reject_duplicates(
        rows["records"].collect(), rows["cases"].select("index", "fingerprint")
    )
    frames = CaseFrames.of(rows, left_out=records.drop_nulls("reason")["index"])

    judged = _read_statements(sources.judgements, parse_judgement, frames.cases, context)
    approved = _read_statements(sources.approvals, parse_approval, frames.cases, context)
    answers, invalid = typed_answers(judged.rows, judged.answers, lanes, scanner)
    now = frames.cases.select(valid_until_now(lanes), "input_sha256", case="index")
    judgements, bindings = with_standings(
        _by_voice(judged.rows.join(invalid, "index", "anti", maintain_order="left")),
        now,
        gold,
        known,
    )
    decided = adjudicate(frames, judgements, answers, lanes, gold.min_labellers)
    checker = GoldChecker(scanner, lanes, {file.file.source: file.file for file in catalog_files})
    frames = with_judged_gold(frames, decided, checker, context.pools.python)
    context.pools.python.rest()

    # Approvals come last, since they are of the gold too.
    now = frames.content_hashes(approved.rows["case"]).join(
        frames.cases["index", "input_sha256"], "index"
    )
    now = now.select(
        "input_sha256",
        pl.when(pl.col("input_sha256").is_not_null()).then("content_sha256"),
        case="index",
    )
    approvals, more_bindings = with_standings(approved.rows, now, gold, known)
    frames, approvals = apply_approvals(frames, approvals)

    about_cases = pl.concat(
        [overlay_records, judged.records.update(invalid, on="index"), approved.records]
    )
    records = pl.concat([records, reject_unknown(about_cases, frames.cases["pseudonym"])])
    files = [*catalog_files, *overlay_files, *judged.files, *approved.files]
    frames = _with_flags(frames, sources.corpora, scanner)
    warnings += [
        *lost_row_warnings(records, files),
        *_unexplained_rulings(decided.judgements),
        *_flag_warnings(frames.cases),
    ]
    warnings += unused_allowances(frames.cases["case_id"], scanner)
    row_lanes = rows["cases"].select(*ORIGIN, "lanes")
    return LabelledCases(
        frames,
        decided.judgements,
        answers,
        approvals,
        bindings | more_bindings,
        files,
        records,
        row_lanes,
        warnings,
    )


def _read_statements(
    sources: Sequence[RowSource],
    parse: Callable[[CaseRow], Statement],
    cases: pl.DataFrame,
    context: Context,
) -> _Statements:
    failed = cases.filter(~pl.col("privacy_check.passed"))["pseudonym"].to_list()
    work = Work(StatementParser(parse, context.scanner, frozenset(failed)), failed)
    files, frames = read_frames(sources, work, statements.SCHEMAS, context)
    targets = cases.lazy().select("pseudonym", "case_id", "lanes", case="index")
    rows = frames["statements"].join(targets, "pseudonym", maintain_order="left")
    return _Statements(files, *pl.collect_all([frames["records"], rows, frames["answers"]]))


def _by_voice(judgements: pl.DataFrame) -> pl.DataFrame:
    """Return judgements with each labeller under their first spelling, and its folded `voice`."""
    by_case = judgements.sort(pl.col("index").min().over("case"), "index")
    spellings = first_spellings(by_case["person"].unique(maintain_order=True))
    voices = {name: fold(first) for name, first in spellings.items()}
    return judgements.with_columns(
        person=pl.col("person").replace(spellings), voice=pl.col("person").replace(voices)
    )


def _with_flags(frames: CaseFrames, corpora: Sequence[Corpus], scanner: Scanner) -> CaseFrames:
    refused = frames.findings.filter(pl.col("allowed_because").is_null())
    is_unmapped = pl.col("field").str.starts_with("extra.")
    flagged = {
        "has_finding": refused.filter(~is_unmapped),
        "is_masked": refused.filter(is_unmapped),
        "lacks_specs": named_specs(frames, corpora, scanner).filter("is_absent"),
    }
    flags = {name: pl.col("index").is_in(rows["index"].implode()) for name, rows in flagged.items()}
    return replace(frames, cases=frames.cases.with_columns(**flags))


def _unexplained_rulings(judgements: pl.DataFrame) -> Iterator[str]:
    rulings = judgements.filter(role="adjudicator")
    unexplained = rulings.filter((pl.col("standing") == "no_note").all().over("case"))
    for case_id, file, row in (
        unexplained.unique("case", keep="last").sort("case")["case_id", "file", "row"].iter_rows()
    ):
        yield f"{file}:{row}: the ruling on {quote(case_id)} needs a note to count"


def _flag_warnings(cases: pl.DataFrame) -> Iterator[str]:
    for flag, warning in _FLAG_WARNINGS.items():
        if names := cases["case_id"].filter(cases[flag]).to_list():
            yield warning.format(f"{counted(len(names), 'case')}: {listing(names, most=3)}")
