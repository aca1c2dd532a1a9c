"""The columns of `population`, and the names that kept columns have there."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from goldcase.core.names import fold
from goldcase.read.timed_parts import value_column
from goldcase_schemas.tables import dtypes


def published_names(names: Iterable[str]) -> dict[str, str]:
    """Each kept column's name in `population`, by its folded name: SQL ignores letter case."""
    kept: dict[str, str] = {}
    for name in names:
        kept.setdefault(fold(name), name)
    taken = {*dtypes("population"), *kept}
    for key in kept.keys() & dtypes("population").keys():
        while fold(kept[key]) in taken:
            kept[key] = f"raw_{kept[key]}"
    return kept


def published_name(name: str, columns: Sequence[str]) -> str | None:
    """Which of the population's columns is this kept one."""
    pattern = ("(raw_)+" if fold(name) in dtypes("population") else "") + re.escape(fold(name))
    return max((at for at in columns if re.fullmatch(pattern, fold(at))), key=len, default=None)


def population_rows(
    accepted: pl.DataFrame, kept: Sequence[str], names: dict[str, str]
) -> pl.DataFrame:
    """Every part has every source's columns, so that the parts read as one table."""
    own = {fold(name): accepted.get_column(value_column(name)) for name in kept}
    absent = pl.Series(dtype=pl.String).extend_constant(None, accepted.height)
    others = [own.get(key, absent).alias(name) for key, name in names.items()]
    return pl.DataFrame([*map(accepted.get_column, dtypes("population")), *others])
