"""Let a case's judgements decide its gold and its status, and its approvals its owner."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from goldcase.compile.cases.case import Case, validate
from goldcase.compile.cases.labels import comparable
from goldcase.compile.cases.rows import CaseRow, merged, nested
from goldcase.compile.cases.statements import Judgement, Statement, gold_answers, latest
from goldcase.core.canonical import canonical
from goldcase.core.cells import missing_kind
from goldcase.core.json_values import dig
from goldcase.core.names import fold
from goldcase_schemas.lanes import ALTERNATIVES, Lane


@dataclass(frozen=True)
class Panel:
    """Each labeller's latest judgement, and the latest ruling."""

    labels: list[Judgement]
    ruling: Judgement | None

    @classmethod
    def of(cls, judgements: Iterable[Judgement]) -> "Panel":
        labels, rulings = defaultdict(list), []
        for one in judgements:
            if one.role == "labeller":
                labels[one.voice].append(one)
            elif one.note:
                rulings.append(one)
        return cls(list(map(latest, labels.values())), latest(rulings) if rulings else None)

    @property
    def members(self) -> list[Judgement]:
        return [*self.labels, *filter(None, [self.ruling])]

    def answers(self) -> dict[str, Any]:
        """None for a field that is disputed."""
        said: dict[str, Any] = {}
        for one in self.labels:
            # The first spelling stands, so that a labeller who agrees changes no hash.
            said = one.answers | said
        said |= {path: None for path in said if self.differs_on(path)}
        return said | (self.ruling.answers if self.ruling else {})

    def differs_on(self, path: str) -> bool:
        return _differ(path, *(one.answers[path] for one in self.labels if path in one.answers))

    def voices(self, path: str, kinds: Sequence[str] = ("human", "model")) -> int:
        backers = (one for one in self.members if path in one.answers)
        return len({fold(one.person) for one in backers if one.labeller_kind in kinds})

    def rules_on(self, path: str, kinds: Sequence[str]) -> bool:
        return bool(
            self.ruling and path in self.ruling.answers and self.ruling.labeller_kind in kinds
        )


def adjudicated(
    case: Case, judgements: Sequence[Judgement], min_labellers: int, lanes: Mapping[str, Lane]
) -> Case:
    """Return the case with the gold and the status that its weighed judgements give it."""
    _adjudicate(case, judgements, min_labellers)
    return _validated_again(case, lanes)


def approved(case: Case, approvals: Sequence[Statement], lanes: Mapping[str, Lane]) -> Case:
    """Return the case with the owner and the privacy check that its weighed approvals give it."""
    case.is_stale |= _approve(case, approvals)
    return _validated_again(case, lanes)


def _validated_again(case: Case, lanes: Mapping[str, Lane]) -> Case:
    again = validate(case.row, lanes)
    again.disputed, again.overlay_conflicts = case.disputed, case.overlay_conflicts
    again.is_stale = case.is_stale
    return again


def _adjudicate(case: Case, judgements: Sequence[Judgement], min_labellers: int) -> None:
    panel, stale, interested = (
        Panel.of(one for one in judgements if one.standing == standing)
        for standing in ("counted", "stale", "not_independent")
    )
    members = set(map(id, panel.members))
    for one in judgements:
        if one.standing == "counted" and id(one) not in members:
            one.standing = "replaced" if one.role == "labeller" or one.note else "no_note"
    answers = panel.answers()
    needed = [{path, ALTERNATIVES.get(path)} for path in case.needed_gold]
    deciding = [path for path in answers if any(path in paths for paths in needed)] or [*answers]
    is_declared_dispute = case.values.get("adjudication.status") == "disputed"

    def is_settled_by(*kinds: str) -> bool:
        return bool(deciding) and all(
            (panel.rules_on(path, kinds) and (is_declared_dispute or panel.differs_on(path)))
            or (panel.voices(path, kinds) >= min_labellers and not panel.differs_on(path))
            for path in deciding
        )

    is_settled = is_settled_by("human", "model")
    laid_over = _gold_of_overlays(case)
    also_judged = {path: laid_over[path] for path in laid_over if answers.get(path) is not None}
    case.overlay_conflicts = {
        path for path, value in also_judged.items() if _differ(path, answers[path], value)
    }
    if not is_settled:  # so the case cannot gate, but it can still be scored
        lacking = {path: value for path, value in interested.answers().items() if case.gap(path)}
        outdated = {path: laid_over.get(path, value) for path, value in stale.answers().items()}
        answers = lacking | outdated | answers
    if not answers:
        return
    case.disputed = {path for path, value in answers.items() if value is None}
    if case.disputed:
        status = "disputed"
    elif is_settled and panel.ruling:
        status = "adjudicated"
    elif is_settled and min(map(panel.voices, deciding)) > 1:
        status = "double_labeled"
    else:
        status = "single_labeled" if panel.members else "unlabeled"
    judges = panel.members or stale.members or interested.members
    rests_on_models = any(one.labeller_kind == "model" for one in judges) and (
        not is_settled_by("human") or any(panel.rules_on(path, ["model"]) for path in answers)
    )
    keeps_model_gold = case.values.get("adjudication.labeller_kind") == "model" and any(
        paths.isdisjoint(answers) for paths in needed
    )
    kind = "model" if rests_on_models or keeps_model_gold else "human"
    _set_gold(case, answers | also_judged)
    _set(case.row, "adjudication.status", status)
    _set(case.row, "adjudication.labeller_kind", kind)
    case.is_stale = bool(stale.members) and not is_settled


def _differ(path: str, *answers: Any) -> bool:
    return len({canonical(comparable(path, answer)) for answer in answers}) > 1


def _gold_of_overlays(case: Case) -> dict[str, Any]:
    return {
        path: value
        for path, value in gold_answers(case.values).items()
        if not all(missing_kind(path, dig(row.fields, path)) for row in case.row.overlays)
    }


def _set_gold(case: Case, answers: Mapping[str, Any]) -> None:
    own, fields = gold_answers(case.values), case.row.fields
    for path, value in answers.items():
        if path in own and canonical(own[path]) == canonical(value):
            continue  # the catalog's spelling stands, and with it the case's hash
        holder, key = fields, path.removeprefix("expected.")
        if key != path:
            expected = fields.get("expected")
            holder = fields["expected"] = dict(expected) if isinstance(expected, dict) else {}
        holder.pop(key, None)
        if value is not None:
            holder[key] = value
    if fields.get("expected") == {} and "expected" not in case.values:
        del fields["expected"]


def _approve(case: Case, approvals: Sequence[Statement]) -> bool:
    """Returns whether the case was approved, but only as it was before a change."""
    fresh = [one for one in approvals if one.standing == "counted"]
    if not fresh:
        return any(one.standing == "stale" for one in approvals)
    owner, checks = latest(fresh), [one for one in fresh if one.answers["privacy_checked"]]
    _set(case.row, "adjudication.owner", owner.person)
    # A check that failed is no mistake to be written over.
    if checks and case.values.get("privacy_check.passed") is not False:
        _set(case.row, "privacy_check.passed", True)
    for one in fresh:
        if one is not owner and not (checks and one is latest(checks)):
            one.standing = "replaced"
    return False


def _set(row: CaseRow, path: str, value: Any) -> None:
    row.fields = merged(row.fields, nested(path, value))
