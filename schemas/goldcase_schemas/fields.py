"""The fields of cases, judgements and approvals. Each lane adds its own keys of `expected`."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from goldcase_schemas.vocabulary import SYNTHETIC

# An "id" is text that is never taken for a placeholder; "texts" and "objects" are lists.
Shape = Literal[
    "id", "text", "choice", "instant", "flag", "number", "object", "texts", "objects", "any"
]


@dataclass(frozen=True)
class Field:
    name: str
    shape: Shape
    meaning: str
    choices: tuple[Any, ...] = ()


_CLUE_TIMES = ("current", "historical", "any")


def _by_name(*fields: Field) -> dict[str, Field]:
    return {field.name: field for field in fields}


CASE_FIELDS = _by_name(
    Field("case_id", "id", "unique in the workspace"),
    Field("observed_at", "instant", "when the case was observed"),
    Field("input", "any", "what the system is given: text, or any JSON value"),
    Field("input_text", "text", "what the user said"),
    Field("input_clues", "object", "what is known of the target; any keys"),
    Field("input_clues.name", "id", "the name to look for"),
    Field("input_clues.company_time", "choice", "when the company clue held", _CLUE_TIMES),
    Field("input_clues.title_time", "choice", "when the title clue held", _CLUE_TIMES),
    Field("input_clues.evidence", "object", "for each clue, where it came from"),
    Field(
        "candidate_snapshot",
        "objects",
        "the frozen candidates, each with a unique `candidate_ref` and a `retrieved_at`",
    ),
    Field("snapshot_status", "choice", "how the provider answered", ("ok", "empty", "failed")),
    Field("snapshot_sha256", "text", "computed; a declared one is checked"),
    Field("gold_target", "text", "a `candidate_ref`, `target_absent` or `unresolved`"),
    Field(
        "expected_action",
        "choice",
        "what the agent should do",
        ("confirm", "ask", "gather", "no_search"),
    ),
    Field("expected", "object", "a lane's other gold; any keys"),
    Field(
        "claim_scope",
        "choice",
        "what the gold is a claim about",
        ("identity", "current_role", "routing", "mutation_safety"),
    ),
    Field("lanes", "texts", "replaces the lanes that `claim_scope` implies"),
    Field(
        "source_tier",
        "choice",
        "where the facts came from",
        ("first_party", "provider", "public_web", "user_report"),
    ),
    Field(
        "provenance",
        "choice",
        "how the case was made; `real` by default",
        ("real", *SYNTHETIC, "mined", "weak"),
    ),
    Field("sampling", "choice", "how it was picked from production", ("random", "targeted")),
    Field("adjudication", "object", "who decided the gold"),
    Field(
        "adjudication.status",
        "choice",
        "how far labelling has come",
        ("unlabeled", "single_labeled", "double_labeled", "disputed", "adjudicated"),
    ),
    Field("adjudication.owner", "text", "who answers for the gold"),
    Field("adjudication.labeller_kind", "choice", "`human` by default", ("human", "model")),
    Field("privacy_check", "object", "the recorded privacy check"),
    Field("privacy_check.passed", "flag", "whether it passed"),
    Field("maturity", "text", "your own word for how far along the case is"),
    Field("note", "text", "anything worth saying"),
    Field("task_id", "id", "the export row that the case came from"),
    Field("family", "id", "a name shared by related cases"),
    Field("aliases", "texts", "the target's other names"),
    Field("gold_identity", "id", "the target's id outside any one snapshot"),
    Field("rolling", "flag", "whether the gold goes out of date"),
    Field("valid_until", "instant", "until when temporal gold holds"),
    Field("catalog_ref", "id", "the case that this one was derived from"),
)

_SEEN = Field("input_sha256", "text", "the hash of the input that they saw")
# What a row of judgements or approvals has, besides `case_id`, the gold fields and `note`.
JUDGEMENT_FIELDS = _by_name(
    Field("labeller", "id", "who judged; required"),
    Field("role", "choice", "`labeller` by default", ("labeller", "adjudicator")),
    Field("labeller_kind", "choice", "`human` by default", ("human", "model")),
    Field("labelled_at", "instant", "when they judged"),
    _SEEN,
    replace(CASE_FIELDS["valid_until"], meaning="the case's `valid_until` when they judged"),
)
APPROVAL_FIELDS = _by_name(
    Field("owner", "id", "who answers for the gold; required"),
    Field("privacy_checked", "flag", "whether they checked the case for personal data"),
    Field("approved_at", "instant", "when they approved"),
    _SEEN,
    Field("content_sha256", "text", "the hash of all that an export carried of the case then"),
)
# Not a case field, so a catalog's own column of this name stays in `extra`.
EXCLUDE = Field("exclude", "flag", "whether to keep the case from being scored")
FROZEN = "frozen"  # the key of `extra` that says when `freeze` asked, and which provider
COMMON_FIELDS = JUDGEMENT_FIELDS | APPROVAL_FIELDS | CASE_FIELDS | _by_name(EXCLUDE)

# These take any key. The other objects are stored as structs, so their keys are fixed.
FREE_FORM = ("input", "input_clues", "expected")
# `cases` has these as canonical JSON text.
JSON_FIELDS = (*FREE_FORM, "candidate_snapshot")
INPUT_FIELDS = ("input", "input_text", "input_clues", "candidate_snapshot")
GOLD_FIELDS = ("gold_target", "expected_action", "expected")

# What an export carries of a case besides its id and its standing, and so what an approval is of.
EXPORTED_FIELDS = (
    *INPUT_FIELDS,
    "snapshot_status",
    *GOLD_FIELDS,
    *("source_tier", "observed_at", "valid_until", "provenance"),
)
EVIDENCE_CHOICES = {
    "source_kind": ("user_confirmed", "first_party", "provider", "inferred", "rumor"),
    "reliability": ("verified", "unverified", "unknown"),
}


def is_gold(name: str) -> bool:
    return name.partition(".")[0] in GOLD_FIELDS


def is_field(name: str) -> bool:
    """Return whether `name` is a case field, or a dotted path into a free-form one."""
    parent, *inner = name.split(".")
    return name in CASE_FIELDS or (parent in FREE_FORM and all(inner))
