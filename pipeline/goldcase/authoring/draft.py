"""Draft a catalog from a sample of the population's readable bundles."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice
from typing import Any

import polars as pl

from goldcase.authoring.editor import Editor, json_lines
from goldcase.authoring.naming import unused
from goldcase.authoring.sampling import lot, quotas
from goldcase.authoring.trace_bundles import read_spans
from goldcase.compile.cases.rows import merged, nested
from goldcase.compile.population.bundles import stratum_of, week_of
from goldcase.compile.population.columns import published_name
from goldcase.compile.sources.export import ExportSource
from goldcase.core.canonical import verbatim
from goldcase.core.cells import missing_kind
from goldcase.core.errors import ConfigError
from goldcase.core.json_values import dig
from goldcase.core.names import counted, quote, suggest
from goldcase.core.results import Drafted, Rows, Written
from goldcase.read.bundle_files import BundleFiles
from goldcase.store.builds import Build
from goldcase.store.manifest import REBUILD
from goldcase_schemas.fields import INPUT_FIELDS

_STRATA_NAMED = 8
_ROLE_KEYS = ("role", "type", "message.role")
_TEXT_KEYS = ("content", "content.0.text", "parts.0.content", "parts.0.text", "message.content")


@dataclass(frozen=True)
class Task:
    source: str
    task_id: str
    created_at: datetime
    file: str | None  # None for a trace, whose own spans are its bundle


def draft(editor: Editor, build: Build, sample: int, seed: int, source: str | None) -> Drafted:
    if sample < 1:
        raise ConfigError(f"--sample: {sample} is no size", "Ask for 1 or more.")
    exports = _exports(editor, source)
    sizes, pools = _strata(editor, build, exports)
    if not sizes:
        fix = "`goldcase status` shows what became of the rows."
        raise ConfigError("no task inside the window should have a bundle", fix)
    wanted, taken = quotas(sizes, sample, seed), set(editor.cases.frame["case_id"])
    for pool in pools.values():
        pool.sort(key=lambda task: lot(seed, task.task_id))
    first = [task for key, quota in wanted.items() for task in pools.get(key, [])[:quota]]
    bundle_of = _bundle_reader(editor, build, exports, first)
    cases, strata = list[dict[str, Any]](), Rows()
    for (name, label), quota in wanted.items():
        pool = pools.get((name, label), [])
        opened = ((task, bundle_of(task)) for task in pool)
        drawn = list(islice(((task, bundle) for task, bundle in opened if bundle), quota))
        for task, bundle in drawn:
            taken.add(case_id := unused(f"{name}-{task.task_id}", taken))
            fields = editor.scanner.without(_fields(bundle, exports[name]), forbidden_too=True)
            own = {"task_id": task.task_id, "observed_at": task.created_at.isoformat()}
            cases.append({"case_id": case_id} | own | editor.scanner.masked(fields))
        counts = {"tasks": sizes[name, label], "available": len(pool), "wanted": quota}
        strata.append({"source": name, "stratum": label, **counts, "drawn": len(drawn)})
    ids, written = [case["case_id"] for case in cases], Written(None, None, [], [])
    if cases:
        written = editor.add_file("catalog", "drafts", "sample.jsonl", json_lines(cases), ids)
    warnings = list(_unfilled(strata))
    warnings += _without_input(cases, exports)
    return Drafted(written.file, written.source, ids, warnings, strata)


def _bundle_reader(
    editor: Editor, build: Build, exports: dict[str, ExportSource], drawn: list[Task]
) -> Callable[[Task], list[Any]]:
    """Return a function that opens a task's bundle. It reads each export of traces only once."""
    files, spans = BundleFiles(editor.root, editor.scanner.key or ""), {}
    for name, export in exports.items():
        traces = [task.task_id for task in drawn if task.source == name and not task.file]
        if traces and export.spans:
            paths = dict.fromkeys(chain(export.spans.input, *_columns(export).values()))
            spans[name] = read_spans(editor.root, build, name, export, traces, list(paths))
    return lambda task: (
        files.documents(task.file) if task.file else spans[task.source][task.task_id]
    )


def _exports(editor: Editor, wanted: str | None) -> dict[str, ExportSource]:
    found = {
        name: source
        for name, source in editor.config.sources.items()
        if isinstance(source, ExportSource)
        and (source.bundles.path if source.bundles else source.spans)
    }
    if not found:
        raise ConfigError(
            "no export has bundles to draft cases from",
            'Set  sources.NAME.bundles.path = "raw/bundles/{task_id}.json"  or, for an export of '
            'spans,  unit = "trace"',
        )
    if wanted is not None and wanted not in found:
        cause = f"--source: {quote(wanted)} is not an export with bundles"
        raise ConfigError(cause, suggest(wanted, found))
    return {name: source for name, source in found.items() if wanted in (None, name)}


def _strata(
    editor: Editor, build: Build, exports: dict[str, ExportSource]
) -> tuple[dict[tuple[str, str], int], dict[tuple[str, str], list[Task]]]:
    """Return each stratum's size, unreadable tasks included, and the tasks left to draw."""
    sizes, pools = dict[tuple[str, str], int](), dict[tuple[str, str], list[Task]]()
    used = editor.cases.frame["task"].drop_nulls().to_list()
    bundles = build.read("task_bundles")
    for name, export in exports.items():
        is_due = (pl.col("source") == name) & (pl.col("bundle_status") != "not_expected")
        tasks = build.read("population", where=is_due)
        label = _label(tasks.columns, export, editor.config.window.timezone)
        tasks = tasks.select("source", "task_id", "created_at", "bundle_status", stratum=label)
        sizes |= {
            (name, stratum): size
            for stratum, size in sorted(tasks["stratum"].value_counts().rows())
        }
        free = tasks.filter(~pl.col("task_id").is_in(used), bundle_status="readable")
        for row in free.join(bundles, ["source", "task_id"], "left").iter_rows(named=True):
            task = Task(name, row["task_id"], row["created_at"], row["file"])
            pools.setdefault((name, row["stratum"]), []).append(task)
    return sizes, pools


def _label(columns: list[str], export: ExportSource, zone: str) -> pl.Expr:
    """Return each task's stratum: its values of the export's strata, or else its week."""
    parts = []
    for name in export.strata:
        column = published_name(name, columns)
        if column is None:
            raise ConfigError(f"the build has no stratum {quote(name)}", REBUILD)
        parts.append(f"{name}=" + stratum_of(pl.nth(columns.index(column))))
    return pl.concat_str(parts, separator=", ") if parts else "week=" + week_of(zone)


def _columns(export: ExportSource) -> dict[str, list[str]]:
    mapped = export.draft.columns if export.draft else {}
    # A bundle's own `input` is a span's or a tool's, so only `draft.columns` makes it the case's.
    return {name: [name] for name in INPUT_FIELDS if name != "input"} | mapped


def _fields(bundle: list[Any], export: ExportSource) -> dict[str, Any]:
    columns, mapping = _columns(export), export.draft
    fields: dict[str, Any] = {}
    for path, default in mapping.defaults.items() if mapping else ():
        fields = merged(fields, nested(path, default))
    for path in sorted(columns.keys() - {"case_id", "task_id"}):
        value = next(_values(bundle, columns[path], path), None)
        if (
            value is None
            and path == "input_text"
            and not (mapping and mapping.columns.keys() & {path, "input"})
        ):
            value = next(_said_by_the_user(bundle), None)
            if export.spans and not export.bundles:
                value = next(_inputs_of_spans(bundle, export.spans.input), None)
        if value is not None:
            fields = merged(fields, nested(path, value))
    return fields


def _values(bundle: list[Any], places: list[str], path: str) -> Iterator[Any]:
    values = (dig(document, place) for place in places for document in bundle)
    return (value for value in values if not missing_kind(path, value))


def _inputs_of_spans(spans: list[Any], places: list[str]) -> Iterator[str]:
    """Yield the user's message in each span's input, or else its one text, or else all of it."""
    inputs = (value for span in spans for value in _values([span], places, "input_text") if value)
    for value in inputs:
        yield from _said_by_the_user([value])
        only, *others = value.values() if isinstance(value, dict) else [value]
        yield only if isinstance(only, str) and not others else verbatim(value)


def _said_by_the_user(bundle: list[Any]) -> Iterator[str]:
    for document in bundle:
        messages = document.get("messages", [document]) if isinstance(document, dict) else document
        for message in messages if isinstance(messages, list) else ():
            if any(dig(message, key) in ("user", "human") for key in _ROLE_KEYS):
                texts = (dig(message, place) for place in _TEXT_KEYS)
                yield from (text for text in texts if isinstance(text, str) and text.strip())


def _unfilled(strata: Rows) -> Iterator[str]:
    short = [
        f"{row['stratum']} ({row['drawn']:,} of {row['wanted']:,})"
        for row in strata
        if row["drawn"] < row["wanted"]
    ]
    if short:
        more = f"; and {len(short) - _STRATA_NAMED} more" if len(short) > _STRATA_NAMED else ""
        yield (
            f"could not fill {'; '.join(short[:_STRATA_NAMED])}{more}: too few tasks there have a "
            "readable bundle and no case. No other stratum makes up for them, as that would bias "
            "the sample further"
        )


def _without_input(cases: Rows, exports: dict[str, ExportSource]) -> Iterator[str]:
    if bare := [case for case in cases if not case.keys() & {"input", "input_text", "input_clues"}]:
        yield (
            f"no input was found for {counted(len(bare), 'case')}, such as "
            f"{quote(bare[0]['case_id'])}. Delete the file, set  "
            f'sources.{next(iter(exports))}.draft.columns.input_text = "PATH.IN.THE.BUNDLE"  '
            "and draft again"
        )
