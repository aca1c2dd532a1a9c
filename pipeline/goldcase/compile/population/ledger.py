"""Build the ledger, in which each file's records add up: read = accepted + rejected + skipped."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from goldcase_schemas.tables import dtypes, frame_of
from goldcase_schemas.vocabulary import LEAKS, REJECTED_REASONS, SKIPPED_REASONS


@dataclass
class Account:
    """Counts what became of one file's records.

    `read` comes from the reader, and the rest are counted separately as rows are written, so the
    audit of their sum is a real check.
    """

    source: str
    kind: str
    file: str
    sha256: str
    read: int
    exported_on: date | None = None
    accepted: int = 0
    reasons: Counter[str] = field(default_factory=Counter)

    def total(self, reasons: Iterable[str]) -> int:
        return sum(self.reasons[reason] for reason in reasons)


def combined(accounts: Iterable[Account]) -> list[Account]:
    """Return one account for each file, merging those of a file that went through two stages.

    The second account says what became of the records that the first accepted.
    """
    by_file: dict[tuple[str, str], Account] = {}
    for account in accounts:
        first = by_file.setdefault((account.source, account.file), account)
        if first is not account:
            first.accepted, first.reasons = account.accepted, first.reasons + account.reasons
    return list(by_file.values())


def emptiness(accounts: list[Account]) -> Iterator[str]:
    """Yield a warning for each empty file, and each source with no record inside the window."""
    yield from (f"{account.file} has no records" for account in accounts if not account.read)
    in_use = {account.source for account in accounts if account.accepted}
    outside = (account.source for account in accounts if account.total(("aged_out", "after_as_of")))
    for source in dict.fromkeys(source for source in outside if source not in in_use):
        yield f"no record of {source} is inside the window. Move its  end, or pass --as-of"


def ledger_tables(accounts: list[Account]) -> dict[str, pl.DataFrame]:
    dispositions = {"rejected": REJECTED_REASONS, "skipped": SKIPPED_REASONS}
    ledger = (
        vars(account)
        | {
            name: account.total(reasons)
            for name, reasons in (dispositions | {"leaked": LEAKS}).items()
        }
        for account in accounts
    )
    reasons = (
        (account.source, account.file, disposition, reason, account.reasons[reason])
        for account in accounts
        for disposition, reasons in dispositions.items()
        for reason in reasons
        if account.reasons[reason]
    )
    return {
        "ledger": frame_of("ledger", ledger),
        "ledger_reasons": frame_of("ledger_reasons", reasons),
    }


def by_disposition(set_aside: pl.DataFrame) -> list[tuple[str, pl.DataFrame]]:
    is_skipped = pl.col("reason").is_in(list(SKIPPED_REASONS))
    set_aside = set_aside.select(*dtypes("rejected"))
    return [("rejected", set_aside.filter(~is_skipped)), ("skipped", set_aside.filter(is_skipped))]
