"""What a labeller is asked of a case, and how their cells become a judgement."""

from collections.abc import Iterator, Mapping
from typing import Any

from goldcase.compile.cases.case import Case
from goldcase.compile.cases.whole import Cases
from goldcase_schemas.fields import FIELDS
from goldcase_schemas.lanes import ALTERNATIVES
from goldcase_schemas.vocabulary import NO_TARGET

NONE = "(none)"  # an empty list, since an empty cell is no answer
ROLE = "expected.current_role"
ROLE_PARTS = (f"{ROLE}.company", f"{ROLE}.title")
_OPEN_LISTS = ("expected.labels", "expected.class")


class Questions:
    def __init__(self, cases: Cases) -> None:
        # By catalog, so that what is offered says nothing of any one case.
        self._known: dict[tuple[str, str], set[str]] = {}
        for case_id, case in cases.by_id.items():
            said = [one.answers for one in cases.judgements.get(case_id, ())]
            for answers in (case.values, *said) if not case.withheld else ():
                for path in answers.keys() & _OPEN_LISTS:
                    words = self._known.setdefault((case.row.file.source, path), set())
                    words.update(_words(answers[path]))

    def fields(self, case: Case) -> list[str]:
        """The gold that its lanes need. Of labels and a class, what its catalog has."""
        asked = []
        for path in case.needed_gold:
            options = filter(None, [path, ALTERNATIVES.get(path)])
            asked += [at for at in options if (case.row.file.source, at) in self._known] or [path]
        return asked

    def columns(self, case: Case) -> list[str]:
        return [at for path in self.fields(case) for at in (ROLE_PARTS if path == ROLE else [path])]

    def choices(self, case: Case, column: str, refs: list[str]) -> tuple[list[str], bool]:
        """What a cell's drop-down offers, and whether it takes nothing else."""
        if column == "gold_target":
            return [*refs, *NO_TARGET], True
        if column in FIELDS and FIELDS[column].choices:
            return list(FIELDS[column].choices), True
        known = sorted(self._known.get((case.row.file.source, column), ()))
        return [*known, *([NONE] if is_list(column) else [])], False


def is_list(column: str) -> bool:
    return column in FIELDS and FIELDS[column].shape in ("texts", "objects")


def _words(value: Any) -> Iterator[str]:
    return (
        word for word in (value if isinstance(value, list) else [value]) if isinstance(word, str)
    )


def how_to_answer(column: str) -> str:
    hints: Mapping[str, str] = {
        "gold_target": "The ref of the right candidate; target_absent if none is right; "
        "unresolved if the input cannot settle it.",
        "expected_action": "confirm the match, ask the user, gather more evidence, or no_search.",
        "expected.writes": 'The writes to allow, as JSON: [{"op": "set", "contact": "...", '
        f'"claim": "..."}}], or {NONE}.',
        ROLE_PARTS[0]: f"The company that holds today, or {NONE}.",
        ROLE_PARTS[1]: f"The title that holds today, or {NONE}.",
    }
    meaning = FIELDS[column].meaning.capitalize() if column in FIELDS else "Any text"
    return hints.get(column) or meaning + (
        f", with commas between, or {NONE}." if is_list(column) else "."
    )
