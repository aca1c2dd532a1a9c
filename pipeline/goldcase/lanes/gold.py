"""The record that describes one key of `expected`, for compiles, sheets and advice."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from goldcase.core.names import listing
from goldcase_schemas.fields import Field

NONE = "(none)"  # a sheet's way to write an empty list, since an empty cell is no answer


@dataclass(frozen=True)
class GoldField(Field):
    """A key of `expected` that a lane reads."""

    # Takes the value and all of `expected`, and raises ValueError with the cause.
    check: Callable[[Any, Mapping[str, Any]], None] | None = None
    # Takes a value of a lane with `has_own_gold`, and returns it as stored or raises ValueError.
    parse: Callable[[Any], Any] | None = None
    # Returns a form that is equal for two answers that mean the same.
    comparable: Callable[[Any], Any] | None = None
    item_types: tuple[type, ...] = (str, int)  # of a list of texts
    is_unordered: bool = False  # the order of its list means nothing
    names_refs: bool = False  # its list has refs of candidates, or ids of specs
    grades_refs: tuple[int, ...] = ()  # it gives each ref a grade, and the app offers these
    offers_used_values: bool = False  # a sheet offers the values that its catalog already has
    parts: Mapping[str, str] = field(default_factory=dict)  # a sheet's column and hint for each key
    hint: str = ""  # for a labeller, in place of `meaning`
    example: str = ""  # for `edit`, as YAML
    needs: str = ""  # what `next` says that a case without it needs
    effort: int = 2  # how much work that is; see `report.advice.Remedy`


def refuse_other_keys(gold: Mapping[str, Any], known: Sequence[str], what: str) -> None:
    """Refuse a key that scoring would not compare, since any answer would be right about it."""
    if unknown := [key for key in gold if key not in known and gold[key] is not None]:
        raise ValueError(
            f"{what} has {listing(unknown, most=3)}, but only {', '.join(known)} are compared"
        )
