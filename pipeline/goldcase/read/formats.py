"""Choose a file's reader by its suffix."""

from collections.abc import Sequence

from goldcase.core.errors import InputError
from goldcase.read.csv.reader import CsvReader
from goldcase.read.files import RawFile
from goldcase.read.json.reader import JsonReader
from goldcase.read.reader import Reader
from goldcase.read.word_lines import WordLinesReader


def open_reader(file: RawFile, key_columns: Sequence[str]) -> Reader:
    reader = reader_class(file)
    if file.config.header and reader is not CsvReader:
        raise InputError(
            f"{file.name} is {reader.FORMAT}, but sources.{file.source}.header is only for CSV",
            "Remove that key, and name the columns in the file itself.",
        )
    return reader(file, key_columns)


def reader_class(file: RawFile) -> type[Reader]:
    if file.config.tool.line_columns:
        return WordLinesReader
    # The libraries behind the rarer formats are imported only for the files that need them.
    match file.suffix:
        case ".csv" | ".tsv" | ".tab" | ".txt":
            return CsvReader
        case ".json" | ".jsonl" | ".ndjson":
            return JsonReader
        case ".yaml" | ".yml":
            from goldcase.read.yaml import YamlReader

            return YamlReader
        case ".md" | ".markdown":
            from goldcase.read.markdown.reader import MarkdownReader

            return MarkdownReader
        case ".xlsx" | ".xlsm":
            from goldcase.read.xlsx.reader import XlsxReader

            return XlsxReader
        case ".parquet" | ".pq":
            from goldcase.read.parquet import ParquetReader

            return ParquetReader
    instead = "" if file.is_new else f", or narrow sources.{file.source}.path"
    raise InputError(
        f"{file.name} is in a format that goldcase does not read",
        f"Save it as .csv, .tsv, .xlsx, .json, .jsonl, .yaml, .parquet or .md{instead}.",
    )
