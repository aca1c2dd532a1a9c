"""Select the columns of `population`, and name the kept columns so that none clashes."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from goldcase.core.names import fold
from goldcase.read.timed_parts import value_column
from goldcase_schemas.tables import dtypes


def published_names(names: Iterable[str]) -> dict[str, str]:
    """Map each kept column's folded name to its name in `population`.

    Names are folded because SQL ignores letter case. A built-in column's name gets `raw_` in front.
    """
    kept: dict[str, str] = {}
    for name in names:
        kept.setdefault(fold(name), name)
    taken = {*dtypes("population"), *kept}
    for key in kept.keys() & dtypes("population").keys():
        while fold(kept[key]) in taken:
            kept[key] = f"raw_{kept[key]}"
    return kept


def published_name(name: str, columns: Sequence[str]) -> str | None:
    """Return the column of `population` that holds the kept column `name`, if there is one."""
    pattern = ("(raw_)+" if fold(name) in dtypes("population") else "") + re.escape(fold(name))
    return max(
        (column for column in columns if re.fullmatch(pattern, fold(column))), key=len, default=None
    )


def population_rows(
    accepted: pl.DataFrame, kept: Sequence[str], names: dict[str, str]
) -> pl.DataFrame:
    """Return the accepted records as rows of `population`.

    Every part gets the kept columns of every source, so that the parts can be read as one table.
    """
    present = {fold(name): accepted.get_column(value_column(name)) for name in kept}
    absent = pl.Series(dtype=pl.String).extend_constant(None, accepted.height)
    others = [present.get(key, absent).alias(name) for key, name in names.items()]
    return pl.DataFrame([*map(accepted.get_column, dtypes("population")), *others])
