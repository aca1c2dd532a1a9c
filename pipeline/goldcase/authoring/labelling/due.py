"""Decide which cases await a labeller, and which cannot be labelled yet."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from goldcase.authoring.editor import Editor
from goldcase.authoring.labelling.questions import Questions
from goldcase.authoring.open_cases import OpenCase
from goldcase.authoring.sampling import lot
from goldcase.compile.current_cases import published_window_end
from goldcase.core.errors import ConfigError
from goldcase.core.names import counted, fold, listing, quote, suggest
from goldcase.lanes.registry import required_gold

_SETTLED = ("double_labeled", "adjudicated", "disputed")


@dataclass(frozen=True)
class Assignment:
    """Says who is to label which cases. Without `case_ids`, they are those that await them."""

    labeller: str
    case_ids: Sequence[str]
    lanes: Sequence[str]
    disputed: bool
    everything: bool

    @property
    def role(self) -> str:
        return "adjudicator" if self.disputed else "labeller"


def due_cases(
    editor: Editor, cases: Iterable[OpenCase], assignment: Assignment, questions: Questions
) -> tuple[list[OpenCase], list[str]]:
    """Return those of the cases to label, in this labeller's own order, and warnings."""
    name, lanes = assignment.labeller.strip(), assignment.lanes
    for lane in (lane for lane in lanes if lane not in editor.config.lanes):
        raise ConfigError(
            f"--lane: {quote(lane)} is not a lane", suggest(lane, editor.config.lanes)
        )
    is_any = bool(assignment.case_ids) or assignment.everything
    wanted = [
        case
        for case in cases
        if not lanes or any(lane.name in lanes for lane in case.lanes)
        if is_any or _is_due(editor, case, assignment, questions)
    ]
    window_end = published_window_end(editor.root)
    obstacles = {case.id: _obstacle(case, window_end) for case in wanted}
    due, warnings = [case for case in wanted if not obstacles[case.id]], list(_left_out(obstacles))
    if due and not editor.config.gold.is_independent(name):
        warnings.append(f"{quote(name)} is in gold.not_owners, so these labels will not count")
    # Like questions go together, but shuffled: a catalog is often sorted by its answers.
    due.sort(key=lambda case: (questions.columns(case), lot(fold(name), case.id)))
    return due, warnings


def _is_due(editor: Editor, case: OpenCase, options: Assignment, questions: Questions) -> bool:
    value, gold = case.values.get, editor.config.gold
    if options.disputed:
        return value("adjudication.status") == "disputed"
    answered = {
        path
        for judgement in case.judgements
        if judgement.is_by(options.labeller)
        and judgement.standing != "replaced"
        and case.is_as_seen(judgement.said)
        for path in judgement.said.answers
    }
    settled = (*_SETTLED, "single_labeled") if gold.min_labellers == 1 else _SETTLED
    needs_people = value("adjudication.labeller_kind") == "model" and not gold.allow_model_labels
    lacks_gold = any(map(case.lacks, questions.fields(case))) and not case.values["disputed"]
    is_open = value("adjudication.status") not in settled or needs_people or lacks_gold
    return is_open and not (answered and answered.issuperset(questions.fields(case)))


def _obstacle(case: OpenCase, window_end: datetime | None) -> str | None:
    if case.values["withheld"]:
        return "personal data"
    if not required_gold(case.lanes):
        return "no lane"
    if not (
        case.values["input_sha256"]
        and any(map(case.values.get, ("input", "input_text", "input_clues")))
    ):
        return "no valid input"
    # A label given now would go stale as soon as the new date or the snapshot came.
    valid_until = case.values["expiry"] and case.values["valid_until"]
    if valid_until and window_end and valid_until < window_end:
        return "a valid_until that has passed, which `goldcase edit` renews"
    needs_snapshot = any("candidate_snapshot" in lane.requires for lane in case.lanes)
    return "no snapshot yet" if needs_snapshot and case.lacks("candidate_snapshot") else None


def _left_out(obstacles: dict[str, str | None]) -> Iterator[str]:
    for obstacle, cases in Counter(filter(None, obstacles.values())).items():
        names = (case_id for case_id, own in obstacles.items() if own == obstacle)
        yield f"left out {counted(cases, 'case')} with {obstacle}: {listing(names, most=3)}"
