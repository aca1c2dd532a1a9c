"""The page of `export`."""

from collections.abc import Iterator

from goldcase.names import counted
from goldcase.report.layout import Element, Heading, table_of
from goldcase.results import Exported


def exported_page(result: Exported) -> Iterator[Element]:
    yield f"Exported {counted(result.cases, 'case')} of build {result.build_id} as {result.format}"
    yield from (Heading(f"In {result.out}"), result.files, Heading("Lanes"))
    columns = (name for name in result.lanes[0] if any(row[name] for row in result.lanes))
    yield table_of(result.lanes, *columns)
