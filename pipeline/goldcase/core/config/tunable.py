"""A param that a scorer lets people tune, and the values that it may have."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from goldcase.core.config.base import ConfigTable, SettingError
from goldcase.core.errors import ConfigError
from goldcase.core.names import quote, spelt, suggest

Bound = Annotated[float, Field(allow_inf_nan=False)]


class Tunable(ConfigTable):
    default: Any
    min: Bound | None = None
    max: Bound | None = None
    integer: bool = False
    choices: list[Any] = []
    about: str = ""

    @model_validator(mode="after")
    def _has_one_range(self) -> Self:
        numeric = self.model_fields_set & {"min", "max", "integer"}
        if numeric if self.choices else None in (self.min, self.max):
            raise SettingError((), "it needs a range", "Give it min and max, or else choices.")
        if not self.allows(self.default):
            cause = f"{spelt(self.default)} is not {self.range}"
            raise SettingError(("default",), cause, "Correct it, or the range.")
        return self

    @property
    def range(self) -> str:
        if self.min is None or self.max is None:
            return f"one of {', '.join(map(spelt, self.choices))}"
        noun = "an integer" if self.integer else "a number"
        return f"{noun} from {self.min:.12g} to {self.max:.12g}"

    def allows(self, value: Any) -> bool:
        if self.min is None or self.max is None:
            return any(is_same(value, choice) for choice in self.choices)
        is_number = type(value) is int or (isinstance(value, float) and not self.integer)
        return is_number and bool(self.min <= value <= self.max)


def is_same(one: Any, other: Any) -> bool:
    """Return whether two values are equal, where 1 equals 1.0 but not true."""
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def check_tuning(
    where: str, scorer: str, tunable: Mapping[str, Tunable], params: Mapping[str, Any]
) -> None:
    for key, value in params.items():
        if key not in tunable:
            cause = f"{where}: {quote(key)} is not among {scorer}'s tunable params"
            raise ConfigError(cause, suggest(key, tunable))
        if not tunable[key].allows(value):
            cause = f"{where}: {key} cannot be {spelt(value)}"
            raise ConfigError(cause, f"It is {tunable[key].range}, by scorers.{scorer}.tunable.")
