"""The public API. Each method imports its own stage, so that `goldcase --help` stays quick."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goldcase.errors import ConfigError
from goldcase.names import quote, suggest
from goldcase.progress import silent
from goldcase.results import Added, Comparison, Nightly, Plan, Report, Score, Verification
from goldcase_schemas.vocabulary import SPLITS, STATUSES

if TYPE_CHECKING:
    import polars as pl

    from goldcase.config.load import Config
    from goldcase.config.tables import End
    from goldcase.scoring.run import Setting
    from goldcase.sources.base import Source
    from goldcase.store.builds import Build


class Workspace:
    """A folder with a goldcase.toml. Without `path`, the nearest such folder upward."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        start = Path(path or ".").expanduser().resolve()
        folders = (start,) if path else (start, *start.parents)
        root = next((folder for folder in folders if (folder / "goldcase.toml").is_file()), None)
        if root is None:
            raise ConfigError(
                f"there is no goldcase.toml in {start}{'' if path else ' or any folder above it'}",
                "Run `goldcase init` to start a workspace, or name its folder with -C.",
            )
        self.path: Path = root

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    @classmethod
    def init(
        cls,
        path: str | os.PathLike[str] = ".",
        *,
        example: bool = False,
        timezone: str | None = None,
        days: int | None = None,
        end: date | str | None = None,
    ) -> Workspace:
        """Start a workspace; with `example`, one that is full of invented data."""
        from goldcase.scaffold.create import create_workspace

        given = {"timezone": timezone, "days": days, "end": end}
        window = {key: value for key, value in given.items() if value is not None}
        create_workspace(Path(path).expanduser(), window, example=example)
        return cls(path)

    def add(
        self,
        *files: str | os.PathLike[str],
        kind: str | None = None,
        name: str | None = None,
        id_column: str | None = None,
        time_column: str | None = None,
        settings: Mapping[str, Any] | None = None,
        ask: Callable[[str, Sequence[str]], int] | None = None,
        progress: Callable[[str], None] = silent,
    ) -> Added:
        """Copy files into raw/ and describe them in goldcase.toml: all of them, or none."""
        from goldcase.adding.job import add_files
        from goldcase.adding.request import Request

        request = Request(kind, name, id_column, time_column, settings or {}, ask)
        return add_files(self.path, [Path(file).expanduser() for file in files], request, progress)

    def compile(
        self, as_of: date | str | None = None, *, progress: Callable[[str], None] = silent
    ) -> Report:
        """Build from raw/, audit and publish. `as_of` replaces the window's end."""
        from goldcase.build import compile_workspace

        return compile_workspace(self.path, self._config(), _end(as_of), progress)[1]

    def nightly(
        self, as_of: date | str | None = None, *, progress: Callable[[str], None] = silent
    ) -> Nightly:
        """Compile, verify, and hold the newest exports to the limits in `[nightly]`."""
        from goldcase.nightly.job import run_nightly

        return run_nightly(self.path, self._config(), _end(as_of), progress)

    def verify(self, *, progress: Callable[[str], None] = silent) -> Verification:
        """Recompute the published build's hashes, and check its window and ledger again."""
        from goldcase.store.verify import verify

        return verify(self.path, self._build(), progress)

    def status(self) -> Report:
        """The published build's report."""
        from goldcase.report.readiness import readiness_report

        return readiness_report(self._build())

    def sql(self, query: str) -> pl.DataFrame:
        """Run one read-only DuckDB query over the published build."""
        from goldcase.query.session import run_query

        return run_query(self.path, self._build(), query)

    def cases(
        self,
        lane: str | Sequence[str] | None = None,
        status: str | Sequence[str] | None = None,
        split: str | Sequence[str] | None = None,
    ) -> pl.DataFrame:
        """Rows of `cases`, each once. Without `lane`, `status` means "in any of its lanes"."""
        from goldcase_schemas.lanes import LANES, UNASSIGNED

        build = self._build()
        lanes = list(dict.fromkeys([*LANES, *build.read("lanes")["lane"], UNASSIGNED.name]))
        readiness = _having(build.read("readiness"), "lane", lane, lanes)
        readiness = _having(readiness, "status", status, STATUSES)
        cases = _having(build.read("cases"), "split", split, SPLITS)
        return cases.join(readiness, on="case_id", how="semi", maintain_order="left")

    def score(
        self,
        name: str,
        *,
        lane: str | Sequence[str] | None = None,
        split: str | None = None,
        repeat: int | None = None,
        params: Mapping[str, Any] | None = None,
        resume: bool = False,
        jobs: int = 1,
        timeout: float | None = None,
        progress: Callable[[str], None] = silent,
    ) -> Score:
        """Score the published build's ready cases, apply the gates, and store the run."""
        from goldcase.scoring.jobs import score
        from goldcase.scoring.scorer import Options

        options = Options(_listed(lane), split, repeat, params or {}, resume, jobs, timeout)
        return score(self._setting(progress), name, options)

    def compare(
        self,
        before: str | os.PathLike[str],
        after: str | os.PathLike[str],
        *,
        fail_on_regression: bool = False,
        lane: str | Sequence[str] | None = None,
        split: str | None = None,
        repeat: int | None = None,
        params: Mapping[str, Any] | None = None,
        resume: bool = False,
        jobs: int = 1,
        timeout: float | None = None,
        progress: Callable[[str], None] = silent,
    ) -> Comparison:
        """Compare two scorers, which are run now, or stored runs, which are named by id."""
        from goldcase.scoring.jobs import compare
        from goldcase.scoring.scorer import Options

        options = Options(_listed(lane), split, repeat, params or {}, resume, jobs, timeout)
        names = os.fspath(before), os.fspath(after)
        return compare(self._setting(progress), names, options, fail_on_regression)

    def plan(
        self,
        *names: str,
        lane: str | Sequence[str] | None = None,
        split: str | None = None,
        repeat: int | None = None,
        params: Mapping[str, Any] | None = None,
        resume: bool = False,
    ) -> Plan:
        """Count the calls that scoring these would make, and make none."""
        from goldcase.scoring.jobs import plan
        from goldcase.scoring.scorer import Options

        options = Options(_listed(lane), split, repeat, params or {}, resume)
        return plan(self._setting(silent), names, options)

    def _setting(self, progress: Callable[[str], None]) -> Setting:
        from goldcase.scoring.run import Setting

        return Setting(self.path, self._config(), self._build(), progress)

    def _config(self) -> Config[Source]:
        from goldcase.config.load import load_config
        from goldcase.sources.kinds import KINDS

        return load_config(self.path, KINDS)

    def _build(self) -> Build:
        from goldcase.store.builds import current_build

        return current_build(self.path)


def _having(
    rows: pl.DataFrame, column: str, wanted: str | Sequence[str] | None, known: Sequence[str]
) -> pl.DataFrame:
    if wanted is None:
        return rows
    values = _listed(wanted)
    for value in values:
        if value not in known:
            raise ConfigError(f"{quote(value)} is not a {column}", suggest(str(value), known))
    return rows.filter(rows[column].is_in(values))


def _listed(given: str | Sequence[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _end(as_of: date | str | None) -> End | None:
    from goldcase.config.base import SettingError
    from goldcase.config.tables import parse_end

    try:
        return None if as_of is None else parse_end(as_of)
    except SettingError as error:
        raise ConfigError(f"--as-of: {error.cause}", error.fix) from None
