"""List the columns that a timed source's settings name and its files lack, for the nightly job."""

from collections.abc import Iterator, Mapping

from goldcase.compile.population.timed_source import TimedFile, TimedSource
from goldcase.compile.sources.base import LoadedSources, Source
from goldcase.compile.sources.timed import Timed
from goldcase.read.column_paths import routes
from goldcase.read.missing_columns import rename_advice


def absent_columns(sources: Mapping[str, Source], loaded: LoadedSources) -> list[dict[str, str]]:
    """Return each absent column's `source`, `file`, `format`, `column`, `setting` and `fix`."""
    timed = (*loaded.timed, *(cases.source for cases in loaded.timed_cases))
    return [
        row
        for source in timed
        if isinstance(config := sources[source.name], Timed)
        for row in _absent_in(source, config)
    ]


def _absent_in(source: TimedSource, config: Timed) -> Iterator[dict[str, str]]:
    files = [file for file in source.files if file.parsed.records]
    columns = config.timed_columns({})
    settings = config.settings_by_column() | {
        name: f"columns.{name}" for name in config.other_columns() if name in config.columns
    }
    options = {name: config.columns.get(name, [name]) for name in settings}
    # A file that lacks a mapped id is an error. A detected id can vanish without one.
    if with_ids := [file for file in files if file.parsed.has_ids and not columns.task_id]:
        settings["task_id"] = "columns.task_id"
        options["task_id"] = [
            column
            for column in columns.ids
            if any(column in file.parsed.found for file in with_ids)
        ]
    used = [*columns.key_columns, *(name for names in options.values() for name in names)]
    for name, setting in settings.items():
        if name in config.optional_columns and name not in config.columns:
            continue
        older: TimedFile | None = None
        for file in files:
            if not file.parsed.found.isdisjoint(options[name]):
                older = file
            # JSON leaves out a key that has no value, and a column that is only kept may be rare.
            elif file.parsed.headers or setting != "keep_columns" or name in config.columns:
                lost, unused = options[name][-1], _new_names(file, older, used)
                yield {
                    "source": source.name,
                    "file": file.raw.name,
                    "format": "table" if file.parsed.headers else "records",
                    "column": lost,
                    "setting": setting,
                    "fix": rename_advice(file.raw, name, options[name], lost, unused),
                }


def _new_names(file: TimedFile, older: TimedFile | None, used: list[str]) -> list[str]:
    """Return the file's columns that no setting uses and that the `older` file did not have."""
    names = _names(file)
    taken = {key for name in used for key, _ in routes(name, names)}
    taken.update(_names(older) if older else ())
    return [name for name in names if name not in taken]


def _names(file: TimedFile) -> list[str]:
    headers = (name for header in file.parsed.headers for name in header)
    return list(dict.fromkeys([*headers, *file.parsed.column_names]))
