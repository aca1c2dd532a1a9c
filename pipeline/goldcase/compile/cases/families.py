"""Group the cases that are about the same thing, so that none is both tuned on and tested on.

A tie is a value, such as a name or a task, that puts all the cases which have it in one family.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

import polars as pl

from goldcase.compile.cases.frames import CaseFrames
from goldcase.compile.cases.validation import Case
from goldcase.core.canonical import sha256, verbatim
from goldcase.core.names import counted, fold, quote
from goldcase.core.person_names import name_forms
from goldcase_schemas.fields import INPUT_FIELDS
from goldcase_schemas.vocabulary import NO_TARGET

_RETRIEVED_AT = re.compile(r'"retrieved_at":(?:"[^"]*"|[0-9.]+),?')
_FEWEST_TO_WARN_OF = 5


def tie_hash(kind: str, value: str) -> str:
    return sha256(f"{kind}:{value}")[:16]


def id_hash(case_id: str) -> str:
    """Return the hash of the tie by which other cases' `catalog_ref` names a case."""
    return tie_hash("catalog_ref", case_id)


def ties_of(case: Case, task: str | None) -> list[tuple[str, str | None, str]]:
    """Return the kind, value and hash of each tie that does not depend on the case's gold."""
    value = case.values.get
    ties = [("catalog_ref", case.row.case_id), ("catalog_ref", value("catalog_ref"))]
    ties.append(("family", fold(value("family", ""))))
    if value("gold_identity") not in NO_TARGET:
        ties.append(("gold_identity", value("gold_identity")))
    for name in filter(None, [value("input_clues.name"), *value("aliases", ())]):
        ties += [("name", form) for form in sorted(name_forms(name))]
    ties.append(("task", task))
    hashed: list[tuple[str, str | None, str]] = [
        (kind, text, tie_hash(kind, text)) for kind, text in dict.fromkeys(ties) if text
    ]
    # The lock keeps a tie's hash, from which a withheld value could be guessed.
    if case.has_input and case.input_sha256 and case.withheld.isdisjoint(INPUT_FIELDS):
        hashed.append(("input", None, tie_hash("input", _normal_input(case))))
    return hashed


def all_ties(frames: CaseFrames) -> pl.DataFrame:
    """Return each case's distinct ties. The first is the case's own id."""
    cases = frames.cases
    targets = cases.filter("refs_are_global", ~pl.col("gold_target").is_in(NO_TARGET))
    hashes = pl.Series(
        [tie_hash("gold_identity", ref) for ref in targets["gold_target"]], dtype=pl.String
    )
    of_targets = targets.select("index").with_columns(
        tie=pl.lit("gold_identity"), value=targets["gold_target"], hash=hashes
    )
    ties = pl.concat([frames.ties.collect(), of_targets])
    # A `catalog_ref` that is no case's id may be the ids of some, without their prefix.
    is_ref = (pl.col("tie") == "catalog_ref") & ~pl.col("value").is_in(cases["case_id"].implode())
    ties = ties.with_columns(ref=pl.when(is_ref).then("value")).join(
        cases.select(ref="id_in_source", meant="case_id"),
        "ref",
        "left",
        maintain_order="left_right",
    )
    meant = {case_id: id_hash(case_id) for case_id in ties["meant"].drop_nulls()}
    hashed = pl.col("meant").replace_strict(meant, default=None, return_dtype=pl.String)
    return ties.select(
        "index", "tie", value=pl.coalesce("meant", "value"), hash=pl.coalesce(hashed, "hash")
    ).unique(["index", "hash"], keep="first", maintain_order=True)


def with_families(cases: pl.DataFrame, ties: pl.DataFrame) -> pl.DataFrame:
    """Return the cases with `family_id`, which is the least id among those that ties connect."""
    shared = ties.filter(pl.col("hash").is_duplicated())
    parents: dict[int, int] = {}

    def root(index: int) -> int:
        while (parent := parents.get(index, index)) != index:
            parents[index] = parents.get(parent, parent)  # which halves the path
            index = parents[index]
        return index

    for index, first in shared.select("index", first=pl.first("index").over("hash")).iter_rows():
        parents[root(index)] = root(first)
    roots = pl.col("index").replace({index: root(index) for index in list(parents)})
    return cases.with_columns(family_id=pl.col("case_id").min().over(roots))


def shared_ties(cases: pl.DataFrame, ties: pl.DataFrame) -> pl.DataFrame:
    """Return the rows of `family_ties`, each with its `hash`."""
    members = cases.select(
        "index", "case_id", "family_id", is_withheld=pl.col("withheld").list.len() > 0
    )
    shared = ties.filter(pl.col("hash").is_duplicated()).join(members, "index")
    # A value may be personal data which, once normalised, could no longer be masked.
    value = pl.when(~pl.col("is_withheld").any().over("hash")).then("value")
    shared = shared.with_columns(value)
    first = pl.col("index").min().over("family_id")
    return shared.sort(first, "index", "tie", "value", "hash")[
        "case_id", "family_id", "tie", "value", "hash"
    ]


def large_family_warnings(cases: pl.DataFrame, shared: pl.DataFrame) -> Iterator[str]:
    """Yield a warning for each family that has over a third of the cases."""
    sizes = cases.group_by("family_id", maintain_order=True).len()
    large = sizes.filter(pl.col("len") >= _FEWEST_TO_WARN_OF, 3 * pl.col("len") > cases.height)
    for family_id, size in large.iter_rows():
        ties = shared.filter(family_id=family_id).group_by("hash", maintain_order=True)
        counts = ties.agg(pl.first("tie", "value"), pl.len())
        _, kind, value, count = counts.sort("len", descending=True, maintain_order=True).row(0)
        yield (
            f"one family has {size:,} of the {counted(cases.height, 'case')}, so they "
            f"share a split and count as one in a comparison. {count:,} of them have the "
            f"same {kind}{f', {quote(value)}' if value else ''}; `family_ties` has the rest"
        )


def _normal_input(case: Case) -> str:
    """Return the input without differences of case, spacing, last stop or time of retrieval."""
    # All at once, for speed. JSON text never has a raw NUL.
    joined = "\0".join(payload for _, payload in case.candidates.values())
    candidates = _normal(_RETRIEVED_AT.sub("", joined)).split("\0") if joined else []
    parts = case.values.get("input_text", ""), case.values.get("input_clues", {})
    free_form = [_normal(case.values["input"])] if "input" in case.values else []
    return verbatim([*map(_normal, parts), sorted(candidates), *free_form])


def _normal(value: Any) -> Any:
    if isinstance(value, dict):
        return {_normal(key): _normal(inner) for key, inner in value.items() if inner is not None}
    if isinstance(value, list):
        return list(map(_normal, value))
    if isinstance(value, str):
        return " ".join(unicodedata.normalize("NFKC", value).casefold().split()).rstrip(" .?!。")
    return value
