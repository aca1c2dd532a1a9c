"""Build hook: ship the example workspace from an explicit list of files."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ExampleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        listing = Path(self.root, "pipeline/goldcase/authoring/init/example_files.txt")
        prefix = "goldcase/_example/" if self.target_name == "wheel" else ""
        for name in listing.read_text(encoding="utf-8").split():
            build_data["force_include"][name] = prefix + name
