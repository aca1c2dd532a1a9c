"""Write an overlay with an empty, commented line for each field that some cases lack."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from goldcase.authoring.session import Desk
from goldcase.compile.cases.case import Case, Finding
from goldcase.compile.cases.reasons import Rules, missing_fields, reasons
from goldcase.core.errors import ConfigError
from goldcase.core.names import listing, quote, suggest
from goldcase.core.privacy.json_text import FORBIDDEN
from goldcase.core.results import Written
from goldcase.report.layout import printable
from goldcase_schemas.fields import (
    ANY_FIELDS,
    EXCLUDE,
    EXPORTED_FIELDS,
    FIELDS,
    INPUT_FIELDS,
    is_field,
    is_gold,
)

_HEADER = """\
# An overlay: what you write after a colon is laid on the case, and its catalog stays as it is.
# A line that is left empty changes nothing. Then run `goldcase compile`.
"""
_FIELDS_BEHIND = {
    "empty_snapshot": ["candidate_snapshot"],
    "gold_not_in_snapshot": ["candidate_snapshot", "gold_target"],
    "snapshot_hash_mismatch": ["snapshot_sha256"],
    "contradictory_gold": ["gold_target", "expected_action"],
    "expired": ["expected.current_role", "valid_until"],
    "gold_not_in_corpus": ["expected.direct"],
    "maturity": ["maturity"],
}
_EXAMPLES = {
    "candidate_snapshot": '[{candidate_ref: "c1", retrieved_at: "2026-08-16", name: "..."}]',
    "expected.current_role": '{company: "...", title: "..."}',
    "expected.writes": '[{op: "set", contact: "...", claim: "..."}], or []',
}
_EXAMPLES_OF_SHAPE = {
    "instant": "2026-08-16",
    "texts": '["a", "b"]',
    "flag": "true",
    "object": '{key: "value"}',
}


def write_stub(desk: Desk, case_ids: Sequence[str], fields: Sequence[str]) -> Written:
    for name in fields:
        if not (is_field(name) or name == EXCLUDE.name) or name == "case_id":
            raise ConfigError(f"--field: {quote(name)} cannot be set", suggest(name, FIELDS))
    rules = Rules(desk.config.gold, desk.window_end, set())
    cases = {case.row.case_id: case for case in desk.named(case_ids)}
    lacking = {
        name: dict.fromkeys(fields, "") | _lacks(case, rules, name in desk.cases.judgements)
        for name, case in cases.items()
    }
    stubs = {name: _stub(cases[name], paths) for name, paths in lacking.items() if paths}
    warnings = list(_overruled(desk, lacking))
    for name, case in cases.items():
        if paths := [
            at.path
            for at in case.findings
            if at.field in case.withheld and not (at.allowed_because or _can_be_replaced(at))
        ]:
            warnings.append(
                f"no overlay can remove {listing(paths, most=3)} from {quote(name)}. Take it out "
                f"of {case.row.place}, or name its key in privacy.redact_keys"
            )
    if whole := [
        name for name, case in cases.items() if name not in stubs and not case.has_finding
    ]:
        warnings.append(
            f"no field is lacking in {listing(whole, most=5)}; --field names one to set"
        )
    written = Written(None, None, [], [])
    if stubs:
        content = _HEADER + "".join(stubs.values())
        written = desk.kept_already(content, stubs) or desk.keep(
            "overlay", "edits", f"{next(iter(stubs))}.yaml", content, stubs
        )
    return replace(written, warnings=warnings)


def _lacks(case: Case, rules: Rules, is_judged: bool) -> dict[str, str]:
    """Each field, with what is wrong with it if it is there."""
    gaps, found = missing_fields(case), {}
    for _, reason, severity in reasons(case, rules):
        kind, _, path = reason.partition(":")
        if kind in ("missing", "invalid"):
            detail = gaps[path].detail if path in gaps else None
            found["input_text" if path == "input" else path] = detail or ""
        found |= dict.fromkeys(_FIELDS_BEHIND.get(kind, ()), f"it is {severity} as {reason}")
        if kind == "expired" and is_judged:  # its labellers give the role
            del found["expected.current_role"]
    for finding in case.findings:
        if not finding.allowed_because and _can_be_replaced(finding):
            inner = ".".join(finding.path.split(".")[:2])
            is_object = FIELDS[finding.field].shape == "object" and is_field(inner)
            found[inner if is_object else finding.field] = f"it has a finding: {finding.kind}"
    order = {name: at for at, name in enumerate(FIELDS)}
    return dict(sorted(found.items(), key=lambda item: order.get(item[0], len(order))))


def _can_be_replaced(finding: Finding) -> bool:
    """An overlay removes no key, though it can replace a whole snapshot."""
    is_key = finding.kind == FORBIDDEN and finding.field != "candidate_snapshot"
    return finding.field in FIELDS.keys() - {"case_id"} and not is_key


def _stub(case: Case, lacking: dict[str, str]) -> str:
    clue = case.values.get("input_text") or case.values.get("input_clues.name")
    about = case.row.place + (f", {quote(clue)}" if clue and not case.withheld else "")
    lines = ["", f"# {printable(about)}", f"- case_id: {_quoted(case.row.case_id)}"]
    for path, fault in lacking.items():
        hints = [*_hints(case, path), *([f"Now {fault}"] if fault else [])]
        lines += [f"  # {printable(hint)}" for hint in hints]
        lines.append(f"  {path if path in ANY_FIELDS else _quoted(path)}:")
    return "\n".join(lines) + "\n"


def _hints(case: Case, path: str) -> Iterator[str]:
    if field := ANY_FIELDS.get(path):
        meaning = field.meaning.replace("`", "")
        yield meaning + (f": {', '.join(field.choices)}" if field.choices else "")
        if example := _EXAMPLES.get(path) or _EXAMPLES_OF_SHAPE.get(field.shape):
            yield f"such as {example}"
    if path == "gold_target" and case.candidates and not case.withheld:
        yield f"its candidates are {listing(case.candidates)}"


def _quoted(text: str) -> str:
    """JSON's strings are YAML's too, but YAML takes fewer characters as they are."""
    escaped = (
        at if at.isprintable() else f"\\U{ord(at):08x}"
        for at in json.dumps(text, ensure_ascii=False)
    )
    return "".join(escaped)


def _overruled(desk: Desk, lacking: dict[str, dict[str, str]]) -> Iterator[str]:
    judged, approved = desk.cases.judgements, desk.cases.approvals
    if names := [at for at in lacking if at in judged and any(map(is_gold, lacking[at]))]:
        yield (
            f"the judgements of {listing(names, most=3)} must agree with any gold that you write "
            "here, or the case is blocked"
        )
    for what, said, fields in (
        ("labels", judged, (*INPUT_FIELDS, "valid_until")),
        ("approvals", approved, EXPORTED_FIELDS),
    ):
        changing = (at for at in lacking if any(path.startswith(fields) for path in lacking[at]))
        if names := [at for at in changing if at in said]:
            yield f"this change will make the {what} of {listing(names, most=3)} stale"
