"""What a file's name says: the name for its source, and the glob for its other days."""

import re
from collections.abc import Collection
from itertools import count

from goldcase.names import fold
from goldcase.read.files import split_suffix

_DATE = r"[12][0-9]{3}[-_.年]?[01]?[0-9][-_.月]?[0-3]?[0-9]日?"
# What differs between two downloads of one export: a date and time, a job's id, a copy's number.
_VARYING = re.compile(
    rf"[0-9]{{9,}}|(?<![0-9]){_DATE}(?:[t _-]?[0-9]{{2}}(?:[-_:.]?[0-9]{{2,}})+z?)?(?![0-9])"
    r"|(?<![a-z0-9])(?=[a-z]*[0-9])[a-z0-9]{16,}|\([0-9]+\)"
)
_WHOLE_DATE = re.compile(r"(?<![0-9])[12][0-9]{3}([-_.]?)[01][0-9]\1[0-3][0-9](?![0-9])")


def source_name(file_name: str) -> str:
    """Empty if the name is nothing but a date."""
    return slug(_VARYING.sub(" ", fold(split_suffix(file_name)[0])))


def folder_of(kind: str) -> str:
    return kind.removesuffix("s") + "s"


def slug(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", fold(text)))[:40].strip("_")


def unused(name: str, taken: Collection[str]) -> str:
    options = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(option for option in options if option not in taken)


def dated_pattern(name: str) -> str | None:
    """A glob for the same export on other days, if its name differs only by its date."""
    folder, _, base = name.rpartition("/")
    pattern = _WHOLE_DATE.sub(lambda date: re.sub("[0-9]", "?", date[0]), base)
    is_plain = not re.search(r"[*?\[]", name) and not re.search(r"[0-9]{2}|\(", pattern)
    return f"{folder}/{pattern}" if pattern != base and is_plain else None
