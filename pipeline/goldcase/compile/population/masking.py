"""Mask personal data in timed records before they reach the cache or a build."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import polars as pl

from goldcase.compile.population.bundles import declared_status
from goldcase.compile.population.timed_source import Uses
from goldcase.compile.population.traces import keyed_by_span, with_trace_ids
from goldcase.core.names import counted, quote
from goldcase.core.privacy.prefilter import masked_column, with_findings
from goldcase.core.privacy.scanner import Scanner
from goldcase.read.timed_parts import value_column

_MASK_PREFIX = "mask:"


@dataclass(frozen=True)
class Masker:
    """Replaces personal data in one source's records with pseudonyms.

    A pseudonym still tells rows apart and leads to their bundles. A build shows a plain mask
    instead, which is stored beside the cell in a column named `mask:<column>`.
    """

    scanner: Scanner
    source: str
    uses: Uses
    values: list[str]  # the names of the columns to scan

    def pseudonymised(self, records: pl.DataFrame) -> pl.DataFrame:
        if self.uses.spans:
            return keyed_by_span(self._masked(with_trace_ids(records, self.uses.spans)))
        return self._masked(records)

    def _masked(self, records: pl.DataFrame) -> pl.DataFrame:
        columns = [masked_column(self.scanner, records["detail"], "detail")]
        for column, name in self._columns_to_scan(self.values).items():
            columns += self._replacement_columns(records[column], name)
        if self.uses.bundles:
            records = records.with_columns(bundle_status=declared_status(self.uses.bundles))
        return records.with_columns(columns)

    def row_id(self, file: str) -> pl.Expr:
        """Return `file:row`, which is the id of a row in a file that has no ids."""
        is_allowed = self.scanner.allows(self.source, "task_id", file)
        shown = file if is_allowed else self.scanner.pseudonym(file, "task_id")
        return pl.format("{}:{}", pl.lit(shown), "row")

    def _replacement_columns(self, cells: pl.Series, name: str) -> Iterator[pl.Series]:
        flagged = with_findings(self.scanner, cells, name)
        private = [text for text in flagged if not self.scanner.allows(self.source, name, text)]
        if private:
            is_shown = name in ("task_id", *self.uses.kept)
            texts = private if is_shown else map(str.strip, private)
            pseudonyms = [text and self.scanner.pseudonym(text, name) for text in texts]
            yield cells.replace(private, pseudonyms)
            if is_shown:
                masks = [self.scanner.masked(text, name) for text in private]
                mask_column = cells.replace_strict(private, masks, default=None)
                yield mask_column.alias(_MASK_PREFIX + cells.name)

    def _columns_to_scan(self, values: list[str]) -> dict[str, str]:
        names = {"task_id": "task_id"} | {value_column(name): name for name in values}
        return {column: name for column, name in names.items() if not self._allows_any_value(name)}

    def _allows_any_value(self, name: str) -> bool:
        return any(entry.any_value for entry in self.scanner.allowances.covering(self.source, name))


def count_masks(records: pl.DataFrame) -> dict[str, int]:
    """Return the number of masked cells in each column, by the user's name for the column."""
    return {
        column.name.removeprefix(_MASK_PREFIX).removeprefix(value_column("")): column.count()
        for column in _mask_columns(records)
    }


def with_masks_applied(records: pl.DataFrame) -> pl.DataFrame:
    names = [column.name.removeprefix(_MASK_PREFIX) for column in _mask_columns(records)]
    masked = [records[_MASK_PREFIX + name].fill_null(records[name]).alias(name) for name in names]
    return records.with_columns(masked) if masked else records


def mask_warnings(source: str, counts: Mapping[str, int]) -> Iterator[str]:
    for name, cells in sorted(counts.items()):
        if cells:
            yield (
                f"sources.{source}: {quote(name)} has personal data or a secret in "
                f"{counted(cells, 'row')}, and is masked there. A new [[privacy.allow]], or a new "
                "reason in an old one, allows the values that are there now"
            )


def _mask_columns(records: pl.DataFrame) -> list[pl.Series]:
    return [records[name] for name in records.columns if name.startswith(_MASK_PREFIX)]
