"""Read a file of words on lines with no header, such as TREC's queries and judgements."""

from collections.abc import Iterator, Sequence

from goldcase.core.errors import InputError
from goldcase.core.names import counted
from goldcase.read.reader import Block, Reader, Record
from goldcase.read.text import DAMAGE, split_lines


class WordLinesReader(Reader):
    """Splits each line into the preset's `line_columns`. The last takes the rest of the line."""

    FORMAT = "text"

    def open(self) -> None:
        self.headers = [self.file.config.tool.line_columns]

    def records(self) -> Iterator[Record]:
        (names,) = self.headers
        lines = (line for chunk in self.text.chunks() for line in split_lines(chunk))
        for row, line in enumerate(lines, 1):
            words = line.removeprefix("\ufeff").strip().split(maxsplit=len(names) - 1)
            if DAMAGE in line:
                yield Record(row, fault="it has bytes that are not text")
            elif len(words) == len(names):
                yield Record(row, dict(zip(names, words, strict=True)))
            elif words:
                yield Record(
                    row,
                    fault=(
                        f"it has {counted(len(words), 'field')}, not "
                        f"{len(names)}: {' '.join(names)}"
                    ),
                )

    def blocks(self, wanted: Sequence[str]) -> Iterator[Block]:
        raise InputError(
            f"{self.file.name} has no times, so it cannot be an export",
            "Give its source another preset or kind.",
        )
