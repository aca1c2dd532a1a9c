"""Keep personal data out of the cache, and out of what an export gives to a build."""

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

_MASK = "mask:"


@dataclass(frozen=True)
class Masker:
    """A part has a pseudonym for each finding, which tells rows apart and leads to their bundles.

    A cell that a build shows with a plain mask has that beside it, in a twin of its column.
    """

    scanner: Scanner
    source: str
    uses: Uses
    values: list[str]  # the names of the columns to hide

    def hidden(self, records: pl.DataFrame) -> pl.DataFrame:
        if self.uses.spans:
            return keyed_by_span(self._masked(with_trace_ids(records, self.uses.spans)))
        return self._masked(records)

    def _masked(self, records: pl.DataFrame) -> pl.DataFrame:
        columns = [masked_column(self.scanner, records["detail"], "detail")]
        for column, name in self._names(self.values).items():
            columns += self._hidden(records[column], name)
        if self.uses.bundles:
            records = records.with_columns(bundle_status=declared_status(self.uses.bundles))
        return records.with_columns(columns)

    def position(self, file: str) -> pl.Expr:
        """In a file that has no ids, a row is known by its place."""
        is_allowed = self.scanner.allows(self.source, "task_id", file)
        shown = file if is_allowed else self.scanner.pseudonym(file, "task_id")
        return pl.format("{}:{}", pl.lit(shown), "row")

    def _hidden(self, cells: pl.Series, name: str) -> Iterator[pl.Series]:
        found = with_findings(self.scanner, cells, name)
        if found := [text for text in found if not self.scanner.allows(self.source, name, text)]:
            is_shown = name in ("task_id", *self.uses.kept)
            texts = found if is_shown else map(str.strip, found)
            pseudonyms = [text and self.scanner.pseudonym(text, name) for text in texts]
            yield cells.replace(found, pseudonyms)
            if is_shown:
                masks = [self.scanner.masked(text, name) for text in found]
                yield cells.replace_strict(found, masks, default=None).alias(_MASK + cells.name)

    def _names(self, values: list[str]) -> dict[str, str]:
        names = {"task_id": "task_id"} | {value_column(name): name for name in values}
        return {column: name for column, name in names.items() if not self._takes_any(name)}

    def _takes_any(self, name: str) -> bool:
        return any(entry.any_value for entry in self.scanner.allowances.covering(self.source, name))


def count_masks(records: pl.DataFrame) -> dict[str, int]:
    """By the user's name for each column."""
    return {
        twin.name.removeprefix(_MASK).removeprefix(value_column("")): twin.count()
        for twin in _twins(records)
    }


def with_masks_applied(records: pl.DataFrame) -> pl.DataFrame:
    names = [twin.name.removeprefix(_MASK) for twin in _twins(records)]
    masked = [records[_MASK + name].fill_null(records[name]).alias(name) for name in names]
    return records.with_columns(masked) if masked else records


def mask_warnings(source: str, counts: Mapping[str, int]) -> Iterator[str]:
    for name, cells in sorted(counts.items()):
        if cells:
            yield (
                f"sources.{source}: {quote(name)} has personal data or a secret in "
                f"{counted(cells, 'row')}, and is masked there. A new [[privacy.allow]], or a new "
                "reason in an old one, allows the values that are there now"
            )


def _twins(records: pl.DataFrame) -> list[pl.Series]:
    return [records[name] for name in records.columns if name.startswith(_MASK)]
