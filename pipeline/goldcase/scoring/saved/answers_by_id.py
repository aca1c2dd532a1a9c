"""One JSON object with an answer under each case's id, as SQuAD's scorer and BEIR take them."""

from goldcase.core.results import Row
from goldcase.lanes.base import ReadyCase
from goldcase.read.reader import Record
from goldcase.scoring.calls import Reply
from goldcase.scoring.saved import outputs, trec_run


def records(answers: Row) -> list[Record]:
    members = enumerate(answers.items(), 1)
    return [Record(row, {"case_id": key, "output": said}) for row, (key, said) in members]


def reply(values: Row, case: ReadyCase) -> Reply:
    """Return the reply under one id. BEIR gives a score for each document, in no order."""
    if case.lane.is_ranked and isinstance(scores := values["output"], dict):
        return trec_run.ranked_reply([(score, name) for name, score in scores.items()], case)
    return outputs.reply(values, case)
