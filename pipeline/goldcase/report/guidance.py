"""The pages of `next` and `explain`."""

import json
from collections import defaultdict
from collections.abc import Iterator

from goldcase.core.names import counted, listing, quote
from goldcase.core.results import Row, Rows, Story, Todo
from goldcase.report import advice
from goldcase.report.advice import for_cases
from goldcase.report.layout import Element, Heading, table_of
from goldcase_schemas.fields import GOLD_FIELDS

_CASES_SHOWN = 6
_VALUE_WIDTH = 160


def todo_page(todo: Todo, limit: int) -> Iterator[Element]:
    if not todo.steps:
        yield "Nothing to do: no case is blocked or shadow."
    for number, step in enumerate(todo.steps[:limit], 1):
        cases, shown = step["cases"], step["cases"][:_CASES_SHOWN]
        yield Heading(f"{number}. {step['summary']}")
        lines = [f"{case['case_id']}  {case['file']}:{case['row']}" for case in shown]
        lines += [f"and {len(cases) - len(shown):,} more"] * (len(cases) > len(shown))
        ids = [case["case_id"] for case in cases]
        yield lines + [f"Fix:  {for_cases(fix, ids)}" for fix in step["fixes"]]
    if rest := todo.steps[limit:]:
        yield Heading(f"{counted(len(rest), 'more step')}")
        yield "--limit N shows more of them, and --format csv every case."


def story_page(story: Story) -> Iterator[Element]:
    yield f"Build {story.build_id}"
    if story.records:
        yield from (Heading("Rows"), list(map(_record_line, story.records)))
        if not story.cases:
            yield "No case comes of this."
    for case in story.cases:
        yield Heading(f"Case {case['case_id']}")
        yield from case_page(case)


def _record_line(row: Row) -> str:
    when = f", of {row['created_at']}," if row["created_at"] else ""
    line = f"{_place(row)}: {row['record_id']}{when} was {row['disposition']}"
    if row["reason"]:
        return f"{line} as {row['reason']}: {row['detail']}"
    if row["bundle_status"] == "not_expected":
        return line
    meaning = advice.of_bundle_status(row["bundle_status"])
    bundle = " ".join(filter(None, ["Its bundle", row["bundle"], "is", row["bundle_status"]]))
    return f"{line}. {bundle}" + (f": {meaning}" if meaning else "")


def case_page(case: Row, width: int = _VALUE_WIDTH) -> Iterator[Element]:
    yield [
        f"{_place(case)}: its row, in the source {case['source']}",
        *(
            f"{_place(row)}: an overlay sets {', '.join(row['fields']) or 'nothing yet'}"
            for row in case["overlays"]
        ),
    ]
    yield table_of(_facts(case, width), "field", "value")
    if case["judgements"]:
        yield Heading("Judgements")
        rows = [row | {"at": _place(row), "said": _said(row)} for row in case["judgements"]]
        yield table_of(rows, "labeller", "role", "labeller_kind", "standing", "at", "said")
    if case["approvals"]:
        yield Heading("Approvals")
        rows = [
            row | {"at": _place(row), "privacy": "checked" if row["privacy_checked"] else ""}
            for row in case["approvals"]
        ]
        yield table_of(rows, "owner", "privacy", "standing", "at")
    if case["privacy_findings"]:
        yield Heading("Privacy findings")
        yield table_of(case["privacy_findings"], "path", "kind", "allowed_because")
    yield Heading("Status")
    yield table_of(case["readiness"], "lane", "status")
    yield from _reasons(case)


def _facts(case: Row, width: int) -> Iterator[Row]:
    names = (
        "input",
        "input_text",
        "input_clues",
        "candidate_snapshot",
        *GOLD_FIELDS,
        "note",
        "provenance",
    )
    facts = {name: case[name] for name in (*names, "task_id", "input_sha256", "case_sha256")}
    if snapshot := case["candidate_snapshot"]:
        refs = [str(candidate["candidate_ref"]) for candidate in json.loads(snapshot)]
        facts["candidate_snapshot"] = listing(refs) or "no candidates"
    facts |= {f"adjudication.{key}": value for key, value in (case["adjudication"] or {}).items()}
    facts["split"] = case["split"]
    if case["relatives"]:
        ties = (
            " ".join(filter(None, [tie["tie"], tie["value"] and quote(tie["value"])]))
            for tie in case["family_ties"]
        )
        facts["family"] = f"with {listing(case['relatives'], most=5)}, by {', '.join(ties)}"
    for name, value in facts.items():
        if value is not None:
            yield {"field": name, "value": value[:width] + "…" * (len(value) > width)}


def _reasons(case: Row) -> Iterator[Element]:
    details = {
        row["field"]: row["detail"] or f"it is {row['kind']}" for row in case["missing_fields"]
    }
    for severity, title in (("blocked", "What blocks it"), ("shadow", "What keeps it from gating")):
        by_reason: dict[str, Rows] = defaultdict(list)
        for row in (row for row in case["reasons"] if row["severity"] == severity):
            by_reason[row["reason"]].append(row)
        if by_reason:
            yield Heading(title)
        for reason, rows in by_reason.items():
            lanes = ", ".join(row["lane"] for row in rows)
            detail = details.get(reason.partition(":")[2]) if reason.startswith("invalid") else None
            yield [
                f"{reason} ({lanes}): {detail or rows[0]['meaning']}",
                f"    Fix:  {rows[0]['fix']}",
            ]


def _said(judgement: Row) -> str:
    answers = ", ".join(f"{answer['field']} = {answer['value']}" for answer in judgement["answers"])
    return answers + (f"; {judgement['note']}" if judgement["note"] else "")


def _place(row: Row) -> str:
    return f"{row['file']}:{row['row']}"
