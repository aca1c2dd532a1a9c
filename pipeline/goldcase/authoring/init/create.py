"""Write a new workspace, empty or with the example. No existing file is overwritten."""

import tomllib
from collections.abc import Mapping
from datetime import UTC, datetime
from operator import itemgetter
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from goldcase.compile.population.window import resolve_window
from goldcase.core.config.base import SettingError
from goldcase.core.config.edit import ConfigText
from goldcase.core.config.load import CONFIG_FILE, read_config, validated
from goldcase.core.config.tables import WindowConfig
from goldcase.core.disk import write_whole
from goldcase.core.errors import ConfigError
from goldcase.core.names import counted

_HERE = Path(__file__).parent
_TEMPLATES = _HERE / "templates"
_LISTS = {".gitignore": "gitignore", ".gitattributes": "gitattributes"}
_NIGHTLY_HOUR = 2


def create_workspace(root: Path, window: Mapping[str, Any], *, example: bool) -> None:
    """Write a new workspace. `window` has the keys of [window] to change."""
    originals = _example_files() if example else {CONFIG_FILE: _TEMPLATES / CONFIG_FILE}
    files = {name: original.read_bytes() for name, original in originals.items()}
    for name, content in files.items():
        target = root / name
        if target.exists() and (name == CONFIG_FILE or target.read_bytes() != content):
            raise ConfigError(f"{target} already exists", "Use a new folder: goldcase init FOLDER")
    config = ConfigText(files.pop(CONFIG_FILE).decode())
    checked = _checked(tomllib.loads(config.text)["window"] | dict(window))
    config.set_window({key: getattr(checked, key) for key in window})
    helpers = _helpers(checked.timezone)
    files |= {name: content for name, content in helpers.items() if not (root / name).exists()}
    # The config goes last, so that an interrupted init can simply be run again.
    files[CONFIG_FILE] = config.text.encode()
    try:
        for folder in ("raw/exports", "raw/catalogs"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        for name, template in _LISTS.items():
            _add_missing_lines(root / name, _TEMPLATES / template)
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            write_whole(root / name, content)
    except OSError as error:
        fix = "Choose a folder that you can write to and that has room, and run this again."
        raise ConfigError(f"cannot write to {root}: {error.strerror}", fix) from None


def left_alone(root: Path) -> list[str]:
    """Return the files that init would have written, had the folder not had its own."""
    helpers = _helpers(_window_of(root)["timezone"])
    return [
        name
        for name, content in helpers.items()
        if not (root / name).is_file() or (root / name).read_bytes() != content
    ]


def window_sentence(root: Path) -> str:
    days, end, zone = itemgetter("days", "end", "timezone")(_window_of(root))
    end = "the newest export" if end == "latest" else end
    return (
        f"Its window is the {counted(days, 'day')} before {end}, in {zone}, as goldcase.toml says."
    )


def _window_of(root: Path) -> dict[str, Any]:
    return dict(tomllib.loads(read_config(root / CONFIG_FILE))["window"])


def _checked(table: dict[str, Any]) -> WindowConfig:
    try:
        window = validated(WindowConfig, table)
    except SettingError as error:
        raise ConfigError(f"--{error.key[0]}: {error.cause}", error.fix) from None
    if window.end != "latest":
        resolve_window(window, None, ())
    return window


def _helpers(zone: str) -> dict[str, bytes]:
    night = datetime.now(ZoneInfo(zone)).replace(hour=_NIGHTLY_HOUR, minute=45).astimezone(UTC)
    workflow = (_TEMPLATES / "nightly.yml").read_text(encoding="utf-8")
    workflow = workflow.replace("@HOUR@", str(night.hour)).replace("@ZONE@", zone)
    return {
        "Makefile": (_TEMPLATES / "Makefile").read_bytes(),
        ".github/workflows/nightly.yml": workflow.encode(),
        ".github/workflows/pull-request.yml": (_TEMPLATES / "pull-request.yml").read_bytes(),
    }


def _add_missing_lines(path: Path, template: Path) -> None:
    present = path.read_bytes() if path.exists() else b""
    lines = [
        line for line in template.read_bytes().splitlines() if line not in present.splitlines()
    ]
    if any(not line.startswith(b"#") for line in lines):
        added = b"\n" * bool(present) + b"\n".join(lines) + b"\n"
        write_whole(path.resolve(), present + added)


def _example_files() -> dict[str, Path]:
    shipped = _HERE.parents[1] / "_example"
    home = shipped if shipped.is_dir() else _HERE.parents[3]  # an editable install's checkout
    names = (_HERE / "example_files.txt").read_text(encoding="utf-8").split()
    return {name: home / name for name in names}
