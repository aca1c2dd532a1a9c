"""A file's other time columns. One of them may be what the export was cut by."""

from collections.abc import Sequence

from goldcase.core.errors import InputError
from goldcase.core.names import fold, listing, nearest, quote
from goldcase.read.column_paths import routes
from goldcase.read.missing_columns import both_names, has_siblings, renamed
from goldcase.read.reader import Reader
from goldcase.read.samples import first_columns, possible_times, time_columns
from goldcase.read.times.formats import format_advice


def no_usable_time(
    reader: Reader, mapped: Sequence[str], options: Sequence[str], zone: str, why: str
) -> InputError:
    """Return the error. `options` is `columns.created_at`, and `mapped` the columns tried."""
    file = reader.file
    samples = first_columns(reader)
    own = [key for name in mapped for key, _ in routes(name, samples)]
    if others := [name for name in time_columns(samples, zone) if name not in own]:
        verb = "looks like one" if len(others) == 1 else "look like times"
        lost = next((name for name in mapped if not routes(name, samples)), mapped[0])
        new = nearest(lost, others) or others[0]
        # The first that has a value wins, so an unusable value must come after the new column.
        both = [new, *options] if own else renamed(options, lost, new)
        fix = f"{listing(others)} {verb}. " + (
            both_names(file, "created_at", both)
            if has_siblings(file)
            else file.setting("columns.created_at", quote(new))
        )
    elif own:
        fix = format_advice(file, [value for key in own for value in samples[key]])
    elif samples:
        fix = f"No field of {listing(samples)} looks like one. "
        fix += file.setting("columns.created_at", '"COLUMN"') + "  and its time_format"
    else:
        fix = "Check that the file is whole, and that its header and delimiter match its rows."
    return InputError(f"{file.name} has no usable time in {listing(mapped)} ({why})", fix)


_SAMPLE_RECORDS = 20
_MOST_COLUMNS = 12


def other_time_columns(reader: Reader, own: Sequence[str]) -> list[str]:
    samples = first_columns(reader, _SAMPLE_RECORDS)
    taken = {key for name in own for key, _ in routes(name, samples)}
    header = [fold(name) for names in reader.headers[:1] for name in names]
    # A name that the header repeats cannot be read.
    others = [name for name in possible_times(samples) if header.count(fold(name)) < 2]
    return [name for name in others if name not in taken][:_MOST_COLUMNS]
