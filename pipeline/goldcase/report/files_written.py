"""The pages of `add` and `export`."""

from collections import Counter
from collections.abc import Iterator

from goldcase.core.names import counted, listing, quote
from goldcase.core.results import Added, Exported, Frozen, Row
from goldcase.report.layout import Element, Heading, Table, table_of

_SAMPLE_WIDTH = 28
_SHOWN_SETTINGS = ("preset", "sheet", "records")
_SIGNS = {"traces": {"pool", "used"}, "events": {"kind", "scope"}}


def added_page(result: Added) -> Iterator[Element]:
    for row in result.sources:
        if row["action"] == "unchanged":
            yield Heading(f"Source {row['source']} reads {row['file']} already")
        else:
            yield from _found(row)


def _found(row: Row) -> Iterator[Element]:
    settings, is_export = row["settings"], row["kind"] == "export"
    done = "New" if row["action"] == "added" else "Another file for the"
    yield Heading(f"{done} {row['kind']} {row['source']}: {row['file']}")
    how = (f"{key} {quote(settings[key])}" for key in _SHOWN_SETTINGS if key in settings)
    if row["format"]:
        yield ", ".join([row["format"], *how, counted(row["records"], "record")])
    table = Table(
        ("field", "column", "such as"),
        [
            (
                entry["field"],
                entry["column"],
                ", ".join(quote(text, _SAMPLE_WIDTH) for text in entry["samples"]),
            )
            for entry in row["columns"]
        ],
    )
    yield table if table.rows else []
    lines = [
        f"In {field}, " + ", ".join(f"{quote(word)} is {value}" for word, value in words.items())
        for field, words in settings.get("values", {}).items()
    ]
    lines += [
        f"By default, {key} is {quote(value)}"
        for key, value in settings.get("defaults", {}).items()
    ]
    lines += [
        f"A case with {field} is in {listing(lanes)}"
        for field, lanes in settings.get("lanes_by_field", {}).items()
    ]
    if row["unused"]:
        fate = "Left in raw/, unless keep_columns names them" if is_export else "Kept in extra"
        fate = "Not read" if row["kind"] in ("judgements", "approvals") else fate
        lines.append(f"{fate}: {listing(row['unused'], most=8)}")
    for kind, signs in _SIGNS.items():
        if is_export and "preset" not in settings and signs.issubset(row["unused"]):
            lines.append(f'If it is a log of {kind}, set  kind = "{kind}"  in goldcase.toml')
    yield [*lines, *row["notes"]]


def exported_page(result: Exported) -> Iterator[Element]:
    yield f"Exported {counted(result.cases, 'case')} of build {result.build_id} as {result.format}"
    yield from (Heading(f"In {result.out}"), result.files, Heading("Lanes"))
    columns = (name for name in result.lanes[0] if any(row[name] for row in result.lanes))
    yield table_of(result.lanes, *columns)


FROZEN_COLUMNS = ("case_id", "status", "candidates", "change", "detail")
_FROZEN_SHOWN = 30


def frozen_page(result: Frozen, next_command: str) -> Iterator[Element]:
    """Yield what `freeze` did. The cases that went well the first time are only counted."""
    counts = Counter(row["status"] for row in result.cases)
    if not counts:
        yield "No case needs freezing."
    elif None in counts:
        yield f"This would make {counted(counts[None], 'call')}. Nothing was run or stored."
    else:
        notable = [row for row in result.cases if row["detail"]]
        if notable:
            yield table_of(notable[:_FROZEN_SHOWN], *FROZEN_COLUMNS)
        if len(notable) > _FROZEN_SHOWN:
            yield f"And {len(notable) - _FROZEN_SHOWN:,} more, in --format json."
        statuses = ", ".join(f"{count:,} {status}" for status, count in counts.items())
        same = sum(row["change"] == "unchanged" for row in result.cases)
        yield f"Asked about {counted(len(result.cases), 'case')}: {statuses}; {same:,} unchanged."
        yield [f"Wrote {result.file}", f"Then run:  {next_command}"] if result.file else []
