"""How the cases of one build differ from another's."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import polars as pl

from goldcase.core.canonical import verbatim
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.results import Diff, Row, Rows
from goldcase.store.builds import Build
from goldcase_schemas.fields import FREE_FORM, GOLD_FIELDS, INPUT_FIELDS
from goldcase_schemas.vocabulary import CHANGES, HELD_OUT, STATUSES


def diff_builds(names: tuple[str, str], old: Build, new: Build, scanner: Scanner) -> Diff:
    """Return how the cases, lanes and specs of the build `new` differ from those of `old`."""
    order = list(CHANGES)
    changes = sorted(_changes(old, new, scanner), key=lambda row: order.index(row["change"]))
    cases = Counter(change for change, _ in {(row["change"], row["case_id"]) for row in changes})
    before, after = (
        {"name": name, "build_id": build.manifest.build_id}
        for name, build in zip(names, (old, new), strict=True)
    )
    counts = {change: cases[change] for change in CHANGES}
    return Diff(before, after, counts, changes, _lanes(old, new), [], _specs(old, new))


def _changes(before: Build, after: Build, scanner: Scanner) -> Iterator[Row]:
    old, new = _cases(before), _cases(after)
    for case_id in sorted(old.keys() | new.keys()):
        was, now = old.get(case_id), new.get(case_id)
        if was and now:
            found = list(_differences(was, now, scanner))
        else:
            found = [("added" if now else "removed", None, _standing(was), _standing(now), None)]
        place = {key: (now or was or {})[key] for key in ("file", "row")}
        for values in found:
            keys = ("change", "field", "before", "after", "detail")
            yield (
                scanner.masked({"case_id": case_id} | dict(zip(keys, values, strict=True))) | place
            )


def _cases(build: Build) -> dict[str, Row]:
    cases: dict[str, Row] = {
        row["case_id"]: row | {"lanes": {}} for row in build.read("cases").iter_rows(named=True)
    }
    readiness = build.read("readiness", ["case_id", "lane", "status", "reasons"])
    for case_id, lane, *standing in readiness.iter_rows():
        cases[case_id]["lanes"][lane] = standing
    return cases


def _standing(case: Row | None) -> str | None:
    return (
        ", ".join(f"{lane}: {standing[0]}" for lane, standing in case["lanes"].items())
        if case
        else None
    )


def _differences(was: Row, now: Row, scanner: Scanner) -> Iterator[tuple[Any, ...]]:
    def shown(name: str) -> list[str | None]:
        """Return a field's two values, masked by today's privacy rules."""
        if name not in FREE_FORM:
            return [was[name], now[name]]
        return [
            case[name] and verbatim(scanner.masked(json.loads(case[name]))) for case in (was, now)
        ]

    for name in INPUT_FIELDS:
        if was[name] != now[name]:
            values = shown(name)
            if name == "candidate_snapshot":
                yield "input_changed", name, *map(_refs, values), _edited_candidates(*values)
            else:
                yield "input_changed", name, *values, None
    for name in GOLD_FIELDS:
        if was[name] != now[name]:
            values = [HELD_OUT] * 2 if now["split"] == "holdout" else shown(name)
            yield "gold_changed", name, *values, None
    for lane in was["lanes"] | now["lanes"]:
        (old, had), (new, has) = (case["lanes"].get(lane, (None, [])) for case in (was, now))
        if old != new:
            gained = [f"+{reason}" for reason in has if reason not in had]
            lost = [f"-{reason}" for reason in had if reason not in has]
            yield "status_changed", lane, old, new, " ".join([*gained, *lost])
    for name in ("source", "provenance"):  # which decide the gates that count the case
        if was[name] != now[name]:
            yield "status_changed", name, was[name], now[name], None
    if was["split"] != now["split"]:
        yield "split_moved", None, was["split"], now["split"], None


def _by_ref(snapshot: str | None) -> dict[str, Any]:
    return {str(item["candidate_ref"]): item for item in json.loads(snapshot or "[]")}


def _refs(snapshot: str | None) -> str | None:
    return snapshot and f"[{', '.join(_by_ref(snapshot))}]"


def _edited_candidates(before: str | None, after: str | None) -> str | None:
    old, new = _by_ref(before), _by_ref(after)
    edited = [ref for ref in new if old.get(ref, new[ref]) != new[ref]]
    return f"edited: {', '.join(edited)}" if edited else None


def _lanes(before: Build, after: Build) -> Rows:
    old, new = (
        {
            row["lane"]: row
            for row in build.read("lane_readiness").filter(pl.col("cases") > 0).to_dicts()
        }
        for build in (before, after)
    )
    return [
        {"lane": lane}
        | {
            f"{status}_{side}": counts.get(lane, {}).get(status, 0)
            for status in STATUSES
            for side, counts in (("before", old), ("after", new))
        }
        for lane in new | old
    ]


def _specs(before: Build, after: Build) -> Rows:
    old, new = (
        {
            (source, spec_id): hashes
            for source, spec_id, hashes in build.read("corpus")
            .group_by("source", "spec_id")
            .agg("text_sha256")
            .iter_rows()
        }
        for build in (before, after)
    )
    return [
        {"source": key[0], "spec_id": key[1]}
        | {"change": "added" if key not in old else "changed" if key in new else "removed"}
        for key in sorted(old | new)
        if old.get(key) != new.get(key)
    ]
