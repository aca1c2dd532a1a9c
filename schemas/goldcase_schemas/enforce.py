"""Run pandera so that no setting outside goldcase can weaken or break a check."""

import os

import polars as pl

# pandera reads these once, on import; a misspelt depth or an absent backend would be a crash.
_hidden = {
    name: os.environ.pop(name)
    for name in ("PANDERA_VALIDATION_DEPTH", "PANDERA_USE_NARWHALS_BACKEND")
    if name in os.environ
}
try:
    from pandera.config import ValidationDepth, config_context
    from pandera.errors import SchemaError, SchemaErrors
    from pandera.polars import Check, Column, DataFrameSchema
finally:
    os.environ.update(_hidden)

__all__ = ["Check", "Column", "DataFrameSchema", "dtypes_of", "violation"]


def dtypes_of(schema: DataFrameSchema) -> dict[str, pl.DataType]:
    return {name: column.dtype.type for name, column in schema.columns.items()}


def violation(schema: DataFrameSchema, frame: pl.DataFrame) -> str | None:
    """Return the first rule that `frame` breaks. pandera would skip a lazy frame's data."""
    # An empty table has only its columns to check, and pandera is slow to find that out.
    if frame.is_empty() and frame.schema == pl.Schema(dtypes_of(schema)):
        return None
    with config_context(validation_enabled=True, validation_depth=ValidationDepth.SCHEMA_AND_DATA):
        try:
            schema.validate(frame)
        except (SchemaError, SchemaErrors) as error:
            return _describe(error)
    return None


def _describe(error: Exception) -> str:
    rule = getattr(getattr(error, "check", None), "error", None)
    examples = getattr(error, "failure_cases", None)
    if not rule or not isinstance(examples, pl.DataFrame):
        return " ".join(str(error).split())[:300]
    first = ", ".join(f"{name} = {value}" for name, value in examples.row(0, named=True).items())
    return f"{examples.height} row(s) break the rule {rule}; the first has {first[:200]}"
