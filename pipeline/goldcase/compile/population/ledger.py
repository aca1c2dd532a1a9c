"""The account of every record: per file, read = accepted + rejected + skipped."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date

import polars as pl

from goldcase_schemas.tables import dtypes, frame_of
from goldcase_schemas.vocabulary import LEAKS, REJECTED_REASONS, SKIPPED_REASONS


@dataclass
class Account:
    """`read` is the reader's count and the rest are counted as rows are placed, so the audit
    of their balance can fail."""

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
    """A file's second account is of what became of the records that its first accepted."""
    by_file: dict[tuple[str, str], Account] = {}
    for account in accounts:
        first = by_file.setdefault((account.source, account.file), account)
        if first is not account:
            first.accepted, first.reasons = account.accepted, first.reasons + account.reasons
    return list(by_file.values())


def emptiness(accounts: list[Account]) -> Iterator[str]:
    yield from (f"{account.file} has no records" for account in accounts if not account.read)
    in_use = {account.source for account in accounts if account.accepted}
    outside = (at.source for at in accounts if at.total(("aged_out", "after_as_of")))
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
