"""The keys that every kind of source has."""

import codecs
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from goldcase.core.config.base import ConfigTable, OneOrMany, SettingError, Zone
from goldcase.core.config.presets import NO_PRESET, PRESETS, Preset
from goldcase.core.names import fold, quote, suggest


def _inside_workspace(path: str) -> str:
    pure = PurePosixPath(path.replace("\\", "/"))
    if pure.is_absolute() or ".." in pure.parts or not pure.parts or "\0" in path:
        raise SettingError(
            (),
            f"{quote(path)} is not a path within the workspace",
            "Copy or link the files into raw/, and give the path from goldcase.toml's folder.",
        )
    return str(pure)


WorkspacePath = Annotated[str, AfterValidator(_inside_workspace)]


class SourceConfig(ConfigTable):
    kind: str
    path: Annotated[OneOrMany, Field(min_length=1)]
    optional: bool = False
    sha256: str | None = Field(None, pattern="^[0-9a-fA-F]{64}$")
    preset: str | None = Field(None, json_schema_extra={"examples": list(PRESETS)})
    sheet: str | None = Field(None, min_length=1)
    records: str | None = Field(None, min_length=1)
    timezone: Zone | None = None
    time_format: str | None = Field(None, min_length=1)
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = Field(None, ge=1)
    header: list[str] | None = Field(None, min_length=1)

    @property
    def tool(self) -> Preset:
        return PRESETS[self.preset] if self.preset else NO_PRESET

    def zone(self, window_zone: str) -> str:
        """Return the zone of the times that are written without one."""
        return self.timezone or self.tool.timezone or window_zone

    @field_validator("preset")
    @classmethod
    def _known_preset(cls, preset: str) -> str:
        if fold(preset) not in PRESETS:
            raise SettingError((), f"{quote(preset)} is not a preset", suggest(preset, PRESETS))
        return fold(preset)

    @field_validator("path")
    @classmethod
    def _patterns(cls, patterns: list[str]) -> list[str]:
        return [_inside_workspace(pattern) for pattern in patterns]

    @field_validator("encoding")
    @classmethod
    def _codec(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
            return codecs.lookup(encoding).name
        except (LookupError, ValueError):
            fix = 'Use a name such as "utf-8", "gb18030" or "cp1252".'
            raise SettingError((), f"{quote(encoding)} is not a text encoding", fix) from None

    @field_validator("header")
    @classmethod
    def _names_of_columns(cls, names: list[str], info: ValidationInfo) -> list[str]:
        if info.data.get("header_row"):
            cause = "it names the columns of a file with no header, but header_row is set too"
            raise SettingError((), cause, "Remove one of the two.")
        if len({fold(name) for name in names} - {""}) < len(names):
            raise SettingError((), "a name is blank or repeated", "Give each column its own name.")
        return names

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, delimiter: str) -> str:
        delimiter = {"tab": "\t", "\\t": "\t"}.get(delimiter, delimiter)
        if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n ':
            fix = 'Use one ASCII character, such as ";" or "\\t".'
            raise SettingError((), f"{quote(delimiter)} cannot be a delimiter", fix)
        return delimiter
