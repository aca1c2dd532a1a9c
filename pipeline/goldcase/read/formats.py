"""Choose a file's reader by its suffix."""

from collections.abc import Sequence

from goldcase.errors import InputError
from goldcase.read.csv_files import CsvReader
from goldcase.read.files import RawFile
from goldcase.read.json_files import JsonReader
from goldcase.read.reader import Reader


def open_reader(file: RawFile, key_columns: Sequence[str]) -> Reader:
    # pyarrow and markdown-it are imported only for the files that need them.
    match file.path.suffix.lower():
        case ".csv" | ".tsv" | ".tab" | ".txt":
            return CsvReader(file, key_columns)
        case ".json" | ".jsonl" | ".ndjson":
            return JsonReader(file, key_columns)
        case ".parquet" | ".pq":
            from goldcase.read.parquet_files import ParquetReader

            return ParquetReader(file, key_columns)
        case ".md" | ".markdown":
            from goldcase.read.markdown_files import MarkdownReader

            return MarkdownReader(file, key_columns)
    raise InputError(
        f"{file.name} is in a format that goldcase does not read",
        "Save it as .csv, .tsv, .json, .jsonl, .parquet or .md, "
        f"or narrow sources.{file.source}.path.",
    )
