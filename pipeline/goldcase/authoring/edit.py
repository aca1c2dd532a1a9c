"""Write an overlay with an empty, commented line for each field that some cases lack."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

from goldcase.authoring.editor import Editor
from goldcase.authoring.open_cases import OpenCase
from goldcase.compile.cases.reasons import check_lanes
from goldcase.compile.cases.validation import Finding
from goldcase.compile.current_cases import published_window_end
from goldcase.core.errors import ConfigError
from goldcase.core.names import listing, quote, suggest
from goldcase.core.privacy.json_text import FORBIDDEN
from goldcase.core.results import Rows, Written, by
from goldcase.lanes.gold import GoldField
from goldcase.lanes.registry import FIELDS, required_gold
from goldcase.report.layout import printable
from goldcase_schemas.fields import EXCLUDE, EXPORTED_FIELDS, INPUT_FIELDS, is_field, is_gold

_HEADER = """\
# An overlay: what you write after a colon is laid on the case, and its catalog stays as it is.
# A line that is left empty changes nothing. Then run `goldcase compile`.
"""
_FIELDS_BEHIND = {
    "empty_snapshot": ["candidate_snapshot"],
    "gold_not_in_snapshot": ["candidate_snapshot", "gold_target"],
    "snapshot_hash_mismatch": ["snapshot_sha256"],
    "contradictory_gold": ["gold_target", "expected_action"],
    "expired": ["valid_until"],
    "gold_not_in_corpus": ["expected.direct"],
    "maturity": ["maturity"],
}
_EXAMPLES = {
    "candidate_snapshot": '[{candidate_ref: "c1", retrieved_at: "2026-08-16", name: "..."}]',
}
_PLAIN_PATH = re.compile(r"[A-Za-z_][\w.]*", re.ASCII)
_EXAMPLES_OF_SHAPE = {
    "instant": "2026-08-16",
    "texts": '["a", "b"]',
    "flag": "true",
    "object": '{key: "value"}',
}


def write_stub(editor: Editor, case_ids: Sequence[str], fields: Sequence[str]) -> Written:
    for name in fields:
        if not (is_field(name) or name == EXCLUDE.name) or name == "case_id":
            raise ConfigError(f"--field: {quote(name)} cannot be set", suggest(name, FIELDS))
    cases = {case.id: case for case in editor.cases.named(case_ids)}
    frames = editor.cases.labelled.frames.only([case.values["index"] for case in cases.values()])
    config, window_end = editor.config, published_window_end(editor.root)
    reasons = by(
        check_lanes(frames, config.lanes, config.gold, window_end, ()).to_dicts(), "case_id"
    )
    lacking = {
        name: dict.fromkeys(fields, "") | _lacks(case, reasons.get(name, []))
        for name, case in cases.items()
    }
    stubs = {name: _stub(cases[name], paths) for name, paths in lacking.items() if paths}
    warnings = list(_overruled(cases, lacking))
    for name, case in cases.items():
        if paths := [
            finding.path
            for finding in case.findings
            if finding.field in case.values["withheld"]
            and not (finding.allowed_because or _can_be_replaced(finding))
        ]:
            warnings.append(
                f"no overlay can remove {listing(paths, most=3)} from {quote(name)}. Take it out "
                f"of {case.place}, or name its key in privacy.redact_keys"
            )
    if whole := [
        name for name, case in cases.items() if name not in stubs and not case.values["has_finding"]
    ]:
        warnings.append(
            f"no field is lacking in {listing(whole, most=5)}; --field names one to set"
        )
    written = Written(None, None, [], [])
    if stubs:
        content = _HEADER + "".join(stubs.values())
        written = editor.existing_file(content, stubs) or editor.add_file(
            "overlay", "edits", f"{next(iter(stubs))}.yaml", content, stubs
        )
    return replace(written, warnings=warnings)


def _lacks(case: OpenCase, reasons: Rows) -> dict[str, str]:
    """Return each field to fill in, with what is wrong with it if it is there."""
    gaps, found = case.gaps, {}
    for reason, severity in map(itemgetter("reason", "severity"), reasons):
        kind, _, path = reason.partition(":")
        if kind in ("missing", "invalid"):
            detail = gaps[path]["detail"] if path in gaps else None
            found["input_text" if path == "input" else path] = detail or ""
        behind = _FIELDS_BEHIND.get(kind, [])
        if kind == "expired" and not case.judgements:  # or else its labellers give the gold
            behind = [*behind, *required_gold(lane for lane in case.lanes if lane.expires)]
        found |= dict.fromkeys(behind, f"it is {severity} as {reason}")
    for finding in case.findings:
        if not finding.allowed_because and _can_be_replaced(finding):
            inner = ".".join(finding.path.split(".")[:2])
            is_object = FIELDS[finding.field].shape == "object" and is_field(inner)
            found[inner if is_object else finding.field] = f"it has a finding: {finding.kind}"
    order = {name: index for index, name in enumerate(FIELDS)}
    return dict(sorted(found.items(), key=lambda item: order.get(item[0], len(order))))


def _can_be_replaced(finding: Finding) -> bool:
    """Return whether an overlay can mend a finding. It removes no key, except in a snapshot."""
    is_key = finding.kind == FORBIDDEN and finding.field != "candidate_snapshot"
    return finding.field in FIELDS.keys() - {"case_id"} and not is_key


def _stub(case: OpenCase, lacking: dict[str, str]) -> str:
    clue = (
        case.values["input_text"]
        or (case.json_value("input_clues") or {}).get("name")
        or case.json_value("input")
    )
    about = case.place + (f", {quote(clue)}" if clue and not case.values["withheld"] else "")
    lines = ["", f"# {printable(about)}", f"- case_id: {_quoted(case.id)}"]
    for path, fault in lacking.items():
        hints = [*_hints(case, path), *([f"Now {fault}"] if fault else [])]
        lines += [f"  # {printable(hint)}" for hint in hints]
        lines.append(f"  {path if _PLAIN_PATH.fullmatch(path) else _quoted(path)}:")
    return "\n".join(lines) + "\n"


def _hints(case: OpenCase, path: str) -> Iterator[str]:
    if field := case.field(path):
        meaning = field.meaning.replace("`", "")
        yield meaning + (f": {', '.join(map(str, field.choices))}" if field.choices else "")
        own = field.example if isinstance(field, GoldField) else _EXAMPLES.get(path)
        if example := own or _EXAMPLES_OF_SHAPE.get(field.shape):
            yield f"such as {example}"
    if path == "gold_target" and case.refs and not case.values["withheld"]:
        yield f"its candidates are {listing(case.refs)}"


def _quoted(text: str) -> str:
    """Return text as a YAML string, which allows fewer raw characters than JSON does."""
    escaped = (
        character if character.isprintable() else f"\\U{ord(character):08x}"
        for character in json.dumps(text, ensure_ascii=False)
    )
    return "".join(escaped)


def _overruled(cases: dict[str, OpenCase], lacking: dict[str, dict[str, str]]) -> Iterator[str]:
    judged = {name for name, case in cases.items() if case.judgements}
    approved = {name for name, case in cases.items() if case.approvals}
    if names := [name for name in lacking if name in judged and any(map(is_gold, lacking[name]))]:
        yield (
            f"the judgements of {listing(names, most=3)} must agree with any gold that you write "
            "here, or the case is blocked"
        )
    for what, said, fields in (
        ("labels", judged, (*INPUT_FIELDS, "valid_until")),
        ("approvals", approved, EXPORTED_FIELDS),
    ):
        changing = (
            name for name in lacking if any(path.startswith(fields) for path in lacking[name])
        )
        if names := [name for name in changing if name in said]:
            yield f"this change will make the {what} of {listing(names, most=3)} stale"
