"""JSON Lines and Parquet: the rows as they are."""

from goldcase.export.base import Target, json_lines, parquet_file

JSONL = Target(lambda cargo: {"cases.jsonl": json_lines(cargo.items)})
PARQUET = Target(lambda cargo: {"cases.parquet": parquet_file(cargo.frame)})
