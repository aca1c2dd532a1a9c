"""Keep personal data out of what an export gives to a build."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from goldcase.names import counted, quote
from goldcase.population.timed_source import TimedSource
from goldcase.privacy.columns import masked_column
from goldcase.privacy.scanner import Scanner
from goldcase.read.timed import value_column

_MASK = "mask:"


class Masker:
    """In two steps, since a row's bundle is found by its values as they were."""

    def __init__(self, scanner: Scanner, source: TimedSource) -> None:
        self._scanner, self._source = scanner, source.name
        names = {"task_id": "task_id"} | {value_column(name): name for name in source.kept}
        self._names = {column: name for column, name in names.items() if not self._allows(name)}
        self._masked: Counter[str] = Counter()

    def with_masks(self, records: pl.DataFrame) -> pl.DataFrame:
        """Each column that has a finding gets a masked twin. Safe to call from any thread."""
        twins = [masked_column(self._scanner, records["detail"], "detail")]
        for column, name in self._names.items():
            cells = records[column]
            if (masked := masked_column(self._scanner, cells, name)) is not cells:
                twins.append(masked.alias(_MASK + column))
        return records.with_columns(twins)

    def masked(self, accepted: pl.DataFrame) -> pl.DataFrame:
        for column, name in self._names.items():
            if _MASK + column in accepted.columns:
                self._masked[name] += int((accepted[_MASK + column] != accepted[column]).sum())
        return with_masks_applied(accepted)

    def pseudonyms(self, cells: pl.Series, name: str) -> pl.Series:
        if self._allows(name):
            return cells
        return masked_column(self._scanner, cells, name, tagged=True)

    def warnings(self) -> Iterator[str]:
        for name, cells in sorted((+self._masked).items()):
            yield (
                f"sources.{self._source}: {quote(name)} has personal data or a secret in "
                f"{counted(cells, 'row')}, and is masked there. [[privacy.allow]] can allow it"
            )

    def _allows(self, name: str) -> bool:
        return bool(self._scanner.config.reason_to_allow(self._source, name))


def with_masks_applied(records: pl.DataFrame) -> pl.DataFrame:
    twins = (column for column in records if column.name.startswith(_MASK))
    return records.with_columns(twin.alias(twin.name.removeprefix(_MASK)) for twin in twins)
