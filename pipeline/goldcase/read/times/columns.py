"""Find a file's other time columns, and suggest one when the configured column is unusable."""

from collections.abc import Sequence

from goldcase.core.errors import InputError
from goldcase.core.names import fold, listing, nearest, quote
from goldcase.read.column_paths import routes
from goldcase.read.missing_columns import fallback_columns_setting, has_siblings, renamed
from goldcase.read.reader import Reader
from goldcase.read.samples import first_columns, possible_times, time_columns
from goldcase.read.times.formats import format_advice

_SAMPLE_RECORDS = 20
_MOST_COLUMNS = 12


def no_usable_time(
    reader: Reader, mapped: Sequence[str], options: Sequence[str], zone: str, why: str
) -> InputError:
    """Return the error for a file with no usable time, with the likeliest fix.

    `options` is the value of `columns.created_at`, and `mapped` lists the columns that were tried.
    """
    file = reader.file
    samples = first_columns(reader)
    present = [key for name in mapped for key, _ in routes(name, samples)]
    if others := [name for name in time_columns(samples, zone) if name not in present]:
        verb = "looks like one" if len(others) == 1 else "look like times"
        missing = next((name for name in mapped if not routes(name, samples)), mapped[0])
        new = nearest(missing, others) or others[0]
        # The first that has a value wins, so an unusable value must come after the new column.
        both = [new, *options] if present else renamed(options, missing, new)
        fix = f"{listing(others)} {verb}. " + (
            fallback_columns_setting(file, "created_at", both)
            if has_siblings(file)
            else file.setting("columns.created_at", quote(new))
        )
    elif present:
        fix = format_advice(file, [value for key in present for value in samples[key]])
    elif samples:
        fix = f"No field of {listing(samples)} looks like one. "
        fix += file.setting("columns.created_at", '"COLUMN"') + "  and its time_format"
    else:
        fix = "Check that the file is whole, and that its header and delimiter match its rows."
    return InputError(f"{file.name} has no usable time in {listing(mapped)} ({why})", fix)


def other_time_columns(reader: Reader, configured: Sequence[str]) -> list[str]:
    """Return the columns besides `configured` that may hold times.

    The export may have been filtered by one of them.
    """
    samples = first_columns(reader, _SAMPLE_RECORDS)
    taken = {key for name in configured for key, _ in routes(name, samples)}
    header = [fold(name) for names in reader.headers[:1] for name in names]
    # A name that the header repeats cannot be read.
    others = [name for name in possible_times(samples) if header.count(fold(name)) < 2]
    return [name for name in others if name not in taken][:_MOST_COLUMNS]
