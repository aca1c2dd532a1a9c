"""The base of every lane's prediction model, and the value types that several lanes use."""

import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _lower(given: Any) -> Any:
    return given.strip().lower() if isinstance(given, str) else given


def _ref_as_text(given: Any) -> Any:
    return str(given) if type(given) is int else given


Word = Annotated[str, BeforeValidator(_lower), Field(min_length=1)]
Name = Annotated[str, BeforeValidator(_ref_as_text, json_schema_input_type=str | int)]
Amount = Annotated[float, Field(ge=0, le=1e18, allow_inf_nan=False)]
Status = Annotated[
    Literal["ok", "empty", "failed", "unavailable", "truncated"], BeforeValidator(_lower)
]


class OpenModel(BaseModel):
    """A JSON object whose known keys are checked strictly, and whose other keys are kept."""

    model_config = ConfigDict(frozen=True, strict=True, extra="allow", defer_build=True)


class Prediction(OpenModel):
    """A scorer's answer for one case. Keys that the lane does not know are its explanation."""

    def reported(self) -> set[str]:
        """Return the known keys that have a value."""
        fields = type(self).model_fields
        return {fields[key].alias or key for key in fields if getattr(self, key) is not None}

    def explanation(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


def as_name(value: Any) -> str:
    """Return an id or a ref as text, since a spreadsheet cannot tell 1 from "1"."""
    text = (
        value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)
    )
    return unicodedata.normalize("NFC", text.strip())


def names_in(values: Iterable[Any] | None) -> list[str]:
    """Return the distinct names of some ids or refs, in the order of their first use."""
    return list(dict.fromkeys(map(as_name, values or ())))


def is_one_word(output: Any) -> bool:
    """Return whether a model's output is a single word or number, rather than prose."""
    return isinstance(output, str) and bool(re.fullmatch(r"[\w-]+|-?[0-9]+\.[0-9]+", output))


def is_amount(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 1e18
