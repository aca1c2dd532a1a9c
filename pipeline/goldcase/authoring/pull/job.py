"""Pull each source that has a `pull` table, a day or a file at a time."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import BinaryIO

from goldcase.authoring.pull.folder import PullFolder
from goldcase.authoring.pull.paging import pages
from goldcase.authoring.pull.periods import Period, lacking_periods
from goldcase.authoring.pull.remote_files import copy_files
from goldcase.authoring.pull.services import SERVICES, Service
from goldcase.compile.config import Config
from goldcase.compile.population.window import TimeRange, Window, resolve_window
from goldcase.compile.run import parsed_end
from goldcase.compile.sources.timed import Timed
from goldcase.core.config.pull import PullConfig
from goldcase.core.disk import holding
from goldcase.core.errors import ConfigError, GoldcaseError, InputError
from goldcase.core.names import quote, suggest
from goldcase.core.progress import Progress
from goldcase.core.results import Pulled, Row, Rows

Download = Callable[[Period, BinaryIO], int | None]  # it returns the rows, if it can count them

_JSON_LINES = (".jsonl", ".ndjson")
_ENCODE = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def now() -> datetime:
    return datetime.now(UTC)


def pulled_sources(config: Config) -> dict[str, PullConfig]:
    return {
        name: source.pull
        for name, source in config.sources.items()
        if isinstance(source, Timed) and source.pull
    }


def pull(
    root: Path, config: Config, only: str | None, as_of: date | str | None, progress: Progress
) -> Pulled:
    sources = pulled_sources(config)
    if not sources:
        fix = 'Add a table such as  [sources.NAME.pull]  with  from = "langfuse"'
        raise ConfigError("no source says where to pull it from", fix)
    if only is not None and only not in sources:
        raise ConfigError(f"{quote(only)} is not a source with a pull", suggest(only, sources))
    # An end at "latest" will be today, once today's rows so far are there.
    end = parsed_end(as_of) or config.window.end
    window = resolve_window(config.window, now() if end == "latest" else end, ())
    files = Rows()
    for name in [only] if only else sources:
        folder = PullFolder(root, name, config.sources[name].path[-1])
        try:
            files += (
                {"source": name} | row
                for row in _pull(root, sources[name], folder, window, progress)
            )
        except GoldcaseError as error:
            raise type(error)(f"sources.{name}.pull: {error.args[0]}", error.args[1]) from None
        except ImportError:
            extra = sources[name].service or "s3"
            fix = f"Install goldcase with its extra [{extra}], or the package for that kind of URL."
            raise ConfigError(f"sources.{name}.pull: a library is missing", fix) from None
        except OSError as error:
            fix = "Make its folder writable, and see that the disk has room."
            raise InputError(f"cannot write the files of {name}: {error.strerror}", fix) from None
    return Pulled(files)


def _pull(
    root: Path, config: PullConfig, folder: PullFolder, window: Window, progress: Progress
) -> Iterator[Row]:
    span: TimeRange = window.span
    folder.path.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        if folder.path != root:  # whose lock is for editing goldcase.toml
            stack.enter_context(holding(folder.path))
        for leftover in folder.path.glob(".*.part"):  # of a pull that was killed
            leftover.unlink()
        if config.copies_files:
            yield from copy_files(str(config.origin), folder, span, progress)
            return
        download: Download = partial(_run_command, root, config)
        if config.service:
            if folder.suffix not in ("", *_JSON_LINES):
                raise ConfigError("a service's rows are JSON lines", "End `path` in *.jsonl")
            service = stack.enter_context(closing(SERVICES[config.service](config)))
            download = partial(_write_pages, service, progress)
        for period in lacking_periods(span, window.zone, folder.names(), config.late_hours, now()):
            name = folder.name_for(period.stamp + (folder.suffix or ".jsonl"))
            progress(f"pulling {name}")
            with folder.writing(name) as stream:
                rows = download(period, stream)
                size = stream.seek(0, os.SEEK_END)
            start, end = window.local(period.start), window.local(period.end)
            yield {"file": name, "start": start, "end": end, "rows": rows, "bytes": size}


def _write_pages(service: Service, progress: Progress, period: Period, stream: BinaryIO) -> int:
    written = 0
    for rows in pages(service, period, progress):
        lines = "".join([_ENCODE(row) + "\n" for row in rows])
        stream.write(lines.encode(errors="backslashreplace"))  # half a character stays an escape
        written += len(rows)
        progress(f"pulling {period.stamp}: {written:,} rows")
    return written


def _run_command(root: Path, config: PullConfig, period: Period, stream: BinaryIO) -> None:
    start, end = period.start.isoformat(), period.end.isoformat()
    words = [word.replace("{start}", start).replace("{end}", end) for word in config.command or ()]
    try:
        subprocess.run(
            words,
            cwd=root,
            env=os.environ | {"GOLDCASE_START": start, "GOLDCASE_END": end},
            stdin=subprocess.DEVNULL,
            stdout=stream,
            timeout=config.timeout,
            check=True,
        )
    except subprocess.CalledProcessError as error:
        cause = f"its command exited with {error.returncode} for {start} to {end}"
        raise InputError(cause, "Mend it, and pull again.") from None
    except subprocess.TimeoutExpired:
        cause = f"its command did not end in {config.timeout:g} s"
        raise InputError(cause, "If it is only slow, raise  timeout") from None
    except OSError as error:
        cause = f"cannot run {quote(words[0])}: {error.strerror}"
        raise InputError(cause, "Paths are taken from goldcase.toml's folder.") from None
