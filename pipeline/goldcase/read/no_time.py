"""Explain a file that has records but no usable time."""

from collections.abc import Sequence
from itertools import islice

from goldcase.errors import InputError
from goldcase.names import listing, quote
from goldcase.read.paths import routes
from goldcase.read.reader import Reader
from goldcase.read.samples import columns_of, time_columns
from goldcase.read.time_formats import format_advice

_SAMPLE_RECORDS = 50


def no_usable_time(reader: Reader, mapped: Sequence[str], zone: str, why: str) -> InputError:
    file = reader.file
    samples = columns_of(islice(reader.records(), _SAMPLE_RECORDS))
    own = [key for name in mapped for key, _ in routes(name, samples)]
    if others := [name for name in time_columns(samples, zone) if name not in own]:
        verb = "looks like one" if len(others) == 1 else "look like times"
        fix = f"{listing(others)} {verb}. " + file.setting("columns.created_at", quote(others[0]))
    elif own:
        fix = format_advice(file, [value for key in own for value in samples[key]])
    elif samples:
        fix = f"No field of {listing(samples)} looks like one. "
        fix += file.setting("columns.created_at", '"COLUMN"') + "  and its time_format"
    else:
        fix = "Check that the file is whole, and that its header and delimiter match its rows."
    return InputError(f"{file.name} has no usable time in {listing(mapped)} ({why})", fix)
