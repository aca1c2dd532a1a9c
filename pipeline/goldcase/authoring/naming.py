"""What a file's name says: the name for its source, and the glob for its other times."""

import re
from collections.abc import Collection
from itertools import count

from goldcase.compile.population.window import EPOCH
from goldcase.core.names import fold
from goldcase.read.files import split_suffix

_DATE = r"[12][0-9]{3}[-_.年]?[01]?[0-9][-_.月]?[0-3]?[0-9]日?"
# What differs between two downloads of one export: a date and time, a job's id, a copy's number.
_VARYING = re.compile(
    rf"[0-9]{{9,}}|(?<![0-9]){_DATE}(?:[t _-]?[0-9]{{2}}(?:[-+_:.]?[0-9]{{2,}})+z?|t[0-9]{{2}})?"
    r"(?![0-9])"
    r"|(?<![a-z0-9])(?=[a-z]*[0-9])[a-z0-9]{16,}|\([0-9]+\)"
)
_STAMP = re.compile(
    r"(?<![0-9])(?P<clock>[12][0-9]{3}(?P<dash>[-_.]?)[01][0-9](?P=dash)[0-3][0-9]"
    r"(?:[T _-]?[0-2][0-9](?:[-_:.]?[0-5][0-9]){0,2})?|[12][0-9]{3}年[01][0-9]月[0-3][0-9])"
    r"(?:(?P<fraction>(?<=[-_:.][0-5][0-9])[._][0-9]{1,9})?(?P<zone>Z|[+-][01][0-9][_:][0-5][0-9])"
    r"|(?P<bare_fraction>\.[0-9]{1,9}))?(?![0-9])"
    f"|(?P<epoch>{EPOCH.pattern})"
)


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
    """Return a glob for the names that differ from this one only by their date and time."""
    folder, _, base = name.rpartition("/")
    pattern = _STAMP.sub(_any_time, base)
    is_plain = not re.search(r"[*?\[]|\([0-9]+\)", name)
    return f"{folder}/{pattern}" if pattern != base and is_plain else None


def _any_time(stamp: re.Match[str]) -> str:
    pattern = re.sub("[0-9]", "?", stamp["clock"] or stamp["epoch"])
    if not stamp["dash"]:
        pattern = "[12]" + pattern[1:]  # or 20260816.csv would claim feedback.csv
    # A fraction of a second loses its trailing zeros, and an offset changes in summer.
    if stamp["fraction"] or stamp["bare_fraction"]:
        pattern += "*" if stamp["zone"] else ".*[0-9]"
    return pattern + re.sub("[0-9]", "?", stamp["zone"] or "")
