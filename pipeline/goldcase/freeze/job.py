"""Choose the cases to freeze, ask their provider, and write what changed as an overlay."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import MISSING, dataclass, fields, replace
from datetime import timedelta
from functools import partial
from pathlib import Path

import polars as pl

from goldcase.authoring.editor import Editor, json_lines, with_editor
from goldcase.authoring.open_cases import OpenCase
from goldcase.compile.cases.standings import expires
from goldcase.compile.config import Config
from goldcase.core.canonical import sha256
from goldcase.core.errors import ConfigError, RunError
from goldcase.core.names import counted, listing, quote, suggest
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.progress import Progress
from goldcase.core.results import Frozen, Row, Rows, Written
from goldcase.freeze import calls
from goldcase.freeze.calls import ProviderCalls, journal_name, settings_of
from goldcase.freeze.snapshots import difference
from goldcase.lanes.base import ReadyCase
from goldcase.lanes.providing import Providing
from goldcase.scoring.asking import journalled
from goldcase.scoring.calls import Reply, call_key
from goldcase.scoring.runners.base import Scratch
from goldcase.scoring.scorer import ScoreOptions, Scorer
from goldcase.store.journal import resumable_entries
from goldcase.store.lock import LockFile
from goldcase_schemas.fields import FROZEN

_SNAPSHOT = "candidate_snapshot"
_ASKED = ("input", "input_text", "input_clues")


@dataclass(frozen=True)
class FreezeOptions:
    provider: str | None
    case_ids: Sequence[str]
    expired: bool
    dry: bool
    calls: ScoreOptions


def freeze(root: Path, config: Config, options: FreezeOptions, progress: Progress) -> Frozen:
    """Freeze cases. The workspace is not locked during the calls, which may take hours."""
    provider = _find_provider(config, options)
    cases, scanner, warnings = with_editor(root, progress, partial(_chosen, provider, options))
    if options.dry or not cases:
        entries = resumable_entries(root, journal_name(provider), settings_of(config, provider))
        done = journalled(entries if options.calls.resume else [])
        rows = [_row(case.case_id) for case in cases if call_key(case, 0) not in done]
        return Frozen(None, None, [], warnings, True, rows)
    try:
        with Scratch() as scratch:
            asking = ProviderCalls.open(root, config, provider, scratch)
            replies = asking.ask(cases, scanner, progress)
            stamp = {
                "provider": provider.name,
                "source_sha256": asking.runner.identity().source_sha256,
                "at": calls.now().isoformat(timespec="seconds"),
            }
            answers = list(zip(cases, replies, strict=True))
            result = with_editor(root, progress, partial(_write, answers, stamp, options.expired))
            asking.journal.discard()
    except OSError as error:
        fix = "Make sure that runs/ is writable and has room, then add --resume."
        raise RunError(f"cannot finish freezing: {error}", fix) from None
    return replace(result, warnings=[*warnings, *result.warnings])


def _find_provider(config: Config, options: FreezeOptions) -> Scorer:
    options.calls.check(config.lanes)
    names = list(config.providers)
    name = options.provider or (names[0] if len(names) == 1 else None)
    if name not in names:
        cause = f"goldcase.toml has no provider {quote(name)}" if name else "name a --provider"
        fix = 'Add [providers.NAME] with  python = "provider.py:search"'
        raise ConfigError(cause, suggest(name or "", names) or fix)
    table = config.providers[name].as_scorer()
    usual = [key for key, lane in config.lanes.items() if _SNAPSHOT in lane.requires]
    lanes = [config.lanes[key] for key in table.lanes or usual]
    return Scorer(name, table, options.calls, lanes, section="providers")


def _chosen(
    provider: Scorer, options: FreezeOptions, editor: Editor
) -> tuple[list[ReadyCase], Scanner, list[str]]:
    """Return the cases to ask about, a scanner that can mask any reply, and warnings."""
    names = [lane.name for lane in provider.lanes]
    is_wanted = pl.any_horizontal(pl.col("lanes").list.contains(name) for name in names)
    is_wanted &= ~pl.col("exclude").fill_null(False)
    if options.case_ids:
        is_wanted = pl.col("case_id").is_in(
            [case.id for case in editor.cases.named(options.case_ids)]
        )
    if options.expired:
        is_rolling = pl.col("rolling").fill_null(False) | expires(editor.config.lanes)
        is_wanted &= is_rolling & (pl.col("valid_until") < calls.now())
    elif not options.case_ids:
        is_wanted &= pl.col("refs").is_null()
    cases = editor.cases.where(is_wanted)
    unfit = {
        case.id: None for case in cases if case.values["withheld"] or not case.values["has_input"]
    }
    warnings = [f"left out {listing(unfit, most=3)}, for personal data or the lack of an input"]
    fit = [_request(case, names) for case in cases if case.id not in unfit]
    if fit and not options.dry:
        editor.scanner.require_key()
    return fit, editor.scanner, warnings if unfit else []


def _request(case: OpenCase, lanes: Sequence[str]) -> ReadyCase:
    """Return what a provider gets of a case, which has neither its gold nor its old snapshot."""
    name = next((lane.name for lane in case.lanes if lane.name in lanes), case.lanes[0].name)
    values: Row = {
        field.name: None for field in fields(ReadyCase) if field.default_factory is MISSING
    }
    values |= {field: case.values[field] for field in ("case_id", *_ASKED)}
    values |= {"lane": Providing().changed(name=name), "input_sha256": _input_of(case)}
    return ReadyCase(**values)


def _input_of(case: OpenCase) -> str:
    return sha256(json.dumps([case.values[field] for field in _ASKED]))


def _write(
    answers: Sequence[tuple[ReadyCase, Reply]], stamp: Row, renews: bool, editor: Editor
) -> Frozen:
    found = editor.cases.where(pl.col("case_id").is_in([asked.case_id for asked, _ in answers]))
    cases, snapshots = {case.id: case for case in found}, editor.cases.snapshots(found)
    days = timedelta(days=editor.config.providers[stamp["provider"]].valid_days)
    renewal = {"valid_until": (calls.now() + days).isoformat(timespec="seconds")} if renews else {}
    rows, overlay = Rows(), Rows()
    for asked, reply in answers:
        case = cases.get(asked.case_id)
        if not case or _input_of(case) != asked.input_sha256:
            rows.append(_row(asked.case_id, "failed", detail="the case changed meanwhile"))
            continue
        old = None if case.values["refs"] is None else snapshots[case.id]
        row, laid = _outcome(case, old, reply)
        rows.append(row)
        if laid := laid if reply.error else laid | renewal:
            overlay.append({"case_id": case.id} | laid | {FROZEN: stamp})
    written, ids = Written(None, None, [], []), [row["case_id"] for row in overlay]
    if overlay:
        _bind_labels(editor)
        name = f"{stamp['provider']}.jsonl"
        written = editor.add_file("overlay", "snapshots", name, json_lines(overlay), ids)
    changed = [cases[row["case_id"]] for row in overlay if row.keys() & {_SNAPSHOT, "valid_until"}]
    warnings = list(_warnings(editor, changed, written.source))
    passed = all(row["status"] != "failed" for row in rows)
    return Frozen(written.file, written.source, ids, warnings, passed, rows)


def _bind_labels(editor: Editor) -> None:
    """Tie labels that no compile has seen to the old input, so that they go stale."""
    lock_file = LockFile(editor.root)
    if bindings := editor.cases.labelled.bindings:
        lock_file.write(replace(lock_file.lock, bindings=lock_file.lock.bindings | bindings))


def _outcome(case: OpenCase, old: Rows | None, reply: Reply) -> tuple[Row, Row]:
    """Return a case's row of the result, and the fields to lay on it."""
    if reply.error:
        # With no snapshot it stays blocked, so that no one labels an outage as an absent target.
        is_news = old is None and case.values["snapshot_status"] != "failed"
        row = _row(case.id, "failed", detail=reply.detail)
        return row, {"snapshot_status": "failed"} if is_news else {}
    new = reply.prediction
    status = "ok" if new else "empty"
    detail = None if old is None else difference(old, new)
    is_same = old is not None and not detail and case.values["snapshot_status"] == status
    change = "unchanged" if is_same else "new" if old is None else "changed"
    laid = {} if is_same else {_SNAPSHOT: new, "snapshot_status": status}
    return _row(case.id, status, len(new), change, detail), laid


def _row(
    case_id: str,
    status: str | None = None,
    candidates: int | None = None,
    change: str | None = None,
    detail: str | None = None,
) -> Row:
    found = {"status": status, "candidates": candidates, "change": change, "detail": detail}
    return {"case_id": case_id} | found


def _warnings(editor: Editor, changed: Sequence[OpenCase], source: str | None) -> Iterator[str]:
    if labelled := [case.id for case in changed if case.judgements or case.approvals]:
        cases = counted(len(labelled), "case")
        yield f"{cases} must be labelled and approved again: {listing(labelled, most=3)}"
    sources = list(editor.config.sources)
    later = sources[sources.index(source) + 1 :] if source in sources else []
    overruling = editor.cases.labelled.frames.overlays.filter(
        pl.col("index").is_in([case.values["index"] for case in changed]),
        pl.col("source").is_in(later),
        pl.col("fields").list.contains(_SNAPSHOT) | pl.col("fields").list.contains("valid_until"),
    )
    for file in overruling.collect()["file"].unique(maintain_order=True):
        yield f"{file} is a later overlay, so its snapshot or valid_until stands. Take that out"
