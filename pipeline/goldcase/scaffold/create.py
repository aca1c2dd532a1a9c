"""Write a new workspace, empty or with the example. No existing file is overwritten."""

from pathlib import Path

from goldcase.errors import ConfigError

_HERE = Path(__file__).parent
_CONFIG = "goldcase.toml"


def create_workspace(root: Path, *, example: bool) -> None:
    files = _example_files() if example else {_CONFIG: _HERE / _CONFIG}
    for name, original in files.items():
        target = root / name
        if target.exists() and (name == _CONFIG or target.read_bytes() != original.read_bytes()):
            raise ConfigError(f"{target} already exists", "Use a new folder: goldcase init FOLDER")
    try:
        for folder in ("raw/exports", "raw/catalogs"):
            (root / folder).mkdir(parents=True, exist_ok=True)
        # The config goes last, so that an interrupted init can simply be run again.
        for name in sorted(files, key=_CONFIG.__eq__):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(files[name].read_bytes())
    except OSError as error:
        fix = "Choose a folder that you can write to."
        raise ConfigError(f"cannot write to {root}: {error.strerror}", fix) from None


def _example_files() -> dict[str, Path]:
    shipped = _HERE.parent / "_example"
    home = shipped if shipped.is_dir() else _HERE.parents[2]  # an editable install's checkout
    names = (_HERE / "example_files.txt").read_text(encoding="utf-8").split()
    return {name: home / name for name in names}
