"""Check a source for missing columns, files that nothing reads, and unreadable bundles."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path, PurePosixPath

import polars as pl

from goldcase.compile.config import Config
from goldcase.compile.sources.export import ExportSource
from goldcase.core.globs import covers, is_litter, matches
from goldcase.core.names import counted, listing, quote
from goldcase.core.statistics import wilson
from goldcase.nightly.feed import DAY, CheckResult, Feed
from goldcase.read import column_paths
from goldcase.read.files import split_suffix
from goldcase.report.readiness import commonest
from goldcase.store.builds import Build
from goldcase_schemas.vocabulary import BUNDLE_FAILURES

# JSON leaves out a key that has no value, so a few records without one prove nothing.
_ENOUGH_RECORDS = 20
# These are notes, scripts, checksums, markers, backups and unfinished downloads.
_NOT_AN_EXPORT = re.compile(
    r"(?i)^(?:_|(?:readme|licen[cs]e|notice|changelog|makefile|(?:md5|sha\d+)sums)(?![a-z]))|~$"
    r"|\.(?:py|sh|sql|ipynb|toml|lock|log|md5|sha\d+|crc|done|bak|swp|tmp|part|crdownload"
    r"|png|jpe?g|pdf)$|:Zone\.Identifier$"
)
_PROSE_SUFFIXES = (".md", ".markdown", ".txt", ".rst")
_ENOUGH_BUNDLES = 20
_EXPORTS_COMPARED = 3  # so that old rows do not look new after a truncated export
_STATUS = pl.col("bundle_status")


def check_missing_columns(feed: Feed, limit: int) -> Iterator[CheckResult]:
    """Check how many configured columns are missing from the newest file that has records."""
    ledger = feed.ledger
    records = {file: read for file, read in ledger.select("file", "read").iter_rows() if read}
    absent = [
        row
        for row in feed.build.manifest.absent_columns
        if row["source"] == feed.source and row["file"] in records
    ]
    # Of undated or hourly files, the earlier ones may predate a column.
    is_one_delivery = bool(feed.tonight[0].day) and not feed.is_still_arriving
    missing = {}
    for row in absent:
        lacking = {other["file"] for other in absent if other["column"] == row["column"]}
        last = list(takewhile(lacking.__contains__, reversed(records)))
        if row["format"] == "table":
            is_missing = is_one_delivery or row["file"] in last
        else:
            is_enough = (
                len(last) == len(records) or sum(map(records.__getitem__, last)) >= _ENOUGH_RECORDS
            )
            is_missing = row["file"] in last and is_enough
        if is_missing:
            missing[row["column"], row["setting"]] = row
    rows = missing.values()
    yield CheckResult(
        "max_missing_columns",
        len(missing),
        limit,
        sorted({row["file"] for row in rows}) or feed.files,
        " ".join(
            f"{row['file']} has no column {quote(row['column'])}, which "
            f"sources.{feed.source}.{row['setting']} needs."
            for row in rows
        ),
        "\n".join(row["fix"] for row in rows),
    )


def check_unread_files(
    root: Path, config: Config, build: Build, source: str, limit: int
) -> Iterator[CheckResult]:
    """Check how many files beside a source's files look like exports but are not read.

    This lists the folders as they are now, because a build does not record such files.
    """
    patterns, others = config.sources[source].path, list(_patterns_used_elsewhere(config))
    read_files = build.read("ledger").filter(source=source)["file"]
    suffixes = {_suffix(name) for name in (*read_files, *patterns)}

    def may_be_data(name: str) -> bool:
        path = PurePosixPath(name)
        if is_litter(path.name) or _NOT_AN_EXPORT.search(path.name):
            return False
        # The workspace's top folder holds much else.
        needs_known_suffix = _suffix(name) in _PROSE_SUFFIXES or len(path.parts) == 1
        return _suffix(name) in suffixes or not needs_known_suffix

    folders = {PurePosixPath(pattern).parent for pattern in patterns}
    beside = {name for folder in folders for name in matches(root, str(folder / "*"))}
    unread = sorted(
        name
        for name in beside - build.manifest.raw.keys() - set(build.read("bundles")["file"])
        if may_be_data(name) and not any(covers(pattern, name) for pattern in others)
    )
    yield CheckResult(
        "max_unread_files",
        len(unread),
        limit,
        unread or sorted(f"{folder}/" for folder in folders),
        f"No source reads {listing(unread, most=3)}, beside the files of sources.{source}.",
        f"If it is an export, rename it to match {listing(patterns)}, or add it to "
        f"sources.{source}.path. Otherwise move it to another folder.",
    )


def _patterns_used_elsewhere(config: Config) -> Iterator[str]:
    """Yield globs for saved predictions and bundles, which are used but are not in the ledger."""
    yield from filter(None, (scorer.predictions for scorer in config.scorers.values()))
    for source in config.sources.values():
        if isinstance(source, ExportSource) and source.bundles and (path := source.bundles.path):
            for slot in column_paths.slots(path):
                path = path.replace(f"{{{slot}}}", "*")
            # A path that is wholly a column could be any file.
            if PurePosixPath(path).name != "*":
                yield str(PurePosixPath(path))


def _suffix(name: str) -> str:
    return split_suffix(PurePosixPath(name).name.lower())[1].removesuffix(".gz")


def check_unreadable_bundles(feed: Feed, limit: float) -> Iterator[CheckResult]:
    """Check the share of unreadable bundles in the window, or in tonight's rows if higher."""
    expects_bundle = (pl.col("source") == feed.source) & (_STATUS != "not_expected")
    columns = ["file", "task_id", "created_at", "bundle_status"]
    expected = feed.build.read("population", columns, where=expects_bundle)
    if expected.is_empty():
        return
    new = _new_tonight(expected, feed)
    failed = _failures(new).total()
    # One bad bundle of two is no sign of a broken feed.
    is_over_limit = len(new) and wilson(failed, len(new))[0] > limit
    is_significant = len(new) >= _ENOUGH_BUNDLES or is_over_limit
    is_worse = is_significant and failed / len(new) > _failures(expected).total() / len(expected)
    rows, which = (new, "that are new tonight") if is_worse else (expected, "in the window")
    failures = _failures(rows)
    fix = (
        'Fetch them again. To list them:  goldcase sql "FROM population WHERE bundle_status NOT IN '
        "('readable', 'not_expected')\"  To accept this share, raise  "
        f"sources.{feed.source}.nightly.max_unreadable_rate"
    )
    if "no_root" in failures:
        fix += f'  If roots are left out on purpose, set  sources.{feed.source}.unit = "span"'
    yield CheckResult(
        "max_unreadable_rate",
        failures.total() / len(rows),
        limit,
        rows["file"].unique().sort().to_list(),
        f"{failures.total():,} of {counted(len(rows), 'bundle')} {which} cannot be read: "
        f"{commonest(failures)}.",
        fix,
    )


def _new_tonight(expected: pl.DataFrame, feed: Feed) -> pl.DataFrame:
    """Return the rows that the last exports lacked, or that have since entered the window."""
    if not feed.earlier:
        return expected
    last, first = feed.earlier[-1], feed.tonight[0]
    gap = first.day - last.day if first.day and last.day else DAY
    earlier = (export.records()["id"] for export in feed.earlier[-_EXPORTS_COMPARED:])
    is_known = pl.col("task_id").hash().is_in(pl.concat(earlier).implode())
    is_new = pl.col("file").is_in(feed.files) & ~is_known
    since = (feed.window_end - gap).timestamp()
    return expected.filter(is_new | (pl.col("created_at").dt.epoch("s") >= since))


def _failures(rows: pl.DataFrame) -> Counter[str]:
    statuses = rows.filter(_STATUS.is_in(list(BUNDLE_FAILURES)))["bundle_status"]
    return Counter(dict(sorted(statuses.value_counts().iter_rows())))
