"""The table `[sources.NAME.pull]`, which says where a source's files come from."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from goldcase.core.config.base import ConfigTable, SettingError
from goldcase.core.config.scoring import LONGEST_TIMEOUT, Text
from goldcase.core.names import quote, suggest

SERVICES = ("langfuse", "langsmith", "phoenix")
_WITH_PROJECTS = ("langsmith", "phoenix")  # Langfuse's keys name its project


class PullConfig(ConfigTable):
    origin: Text | None = Field(None, alias="from", min_length=1)
    command: Annotated[list[Text], Field(min_length=1)] | None = None
    url: str | None = Field(None, pattern=r"^https?://[^\s@]+$")
    project: str | None = Field(None, min_length=1)
    late_hours: int = Field(6, ge=0, le=720)
    timeout: float = Field(300, gt=0, le=LONGEST_TIMEOUT)

    @property
    def service(self) -> str | None:
        return self.origin if self.origin in SERVICES else None

    @property
    def copies_files(self) -> bool:
        return bool(self.origin and not self.service)

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.origin) == bool(self.command):
            fix = "Set exactly one of from and command."
            raise SettingError((), "it must say where to pull from, in one way", fix)
        if self.copies_files and "://" not in str(self.origin):
            cause = f"{quote(self.origin)} is neither a service nor a URL such as s3://logs/*.csv"
            raise SettingError(("from",), cause, suggest(str(self.origin), SERVICES))
        if self.service in _WITH_PROJECTS and not self.project:
            raise SettingError(("project",), f"{self.service} needs one", "Give its name.")
        idle = {
            "url": not self.service,
            "project": self.service not in _WITH_PROJECTS,
            "late_hours": self.copies_files,
            "timeout": self.copies_files,
        }
        for key in sorted(self.model_fields_set):
            if idle.get(key):
                cause = f"it has no effect with {self.service or 'this origin'}"
                raise SettingError((key,), cause, "Remove it.")
        return self


def with_pull_defaults(name: str, table: dict[str, Any]) -> dict[str, Any]:
    """Return a source's table with the settings that its `pull` implies."""
    if not isinstance(pull := table.get("pull"), dict):
        return table
    # Those files are the cases, so they go where git does not ignore them.
    folder = "traces" if table.get("kind") == "traces" else "exports"
    implied = {"path": f"raw/{folder}/{name}/*", "exported_on": "filename"}
    return implied | ({"preset": pull["from"]} if pull.get("from") in SERVICES else {}) | table
