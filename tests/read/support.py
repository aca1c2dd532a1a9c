from goldcase.core.config.source import SourceConfig
from goldcase.read.files import RawFile
from goldcase.read.formats import open_reader


def reader(bench, name, content, keys=("id",), **settings):
    config = SourceConfig(kind="export", path=[name], **settings)
    return open_reader(RawFile(bench.write(name, content), name, "logs", config), keys)


def table(reader, *wanted):
    """`(row, *cells)` for each sound record, and `(row, "malformed")` for the others."""
    found = []
    for block in reader.blocks(wanted):
        for index, (row, fault) in enumerate(block.rows.iter_rows()):
            cells = [block.cells[name][index] if name in block.cells else None for name in wanted]
            found.append((row, "malformed") if fault else (row, *cells))
    return found
