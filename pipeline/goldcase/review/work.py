"""One person's way through their items: what is next, what came before, and what is saved."""

from dataclasses import dataclass

from goldcase.core.canonical import sha256
from goldcase.core.results import Row
from goldcase.review.held_cases import HeldCases
from goldcase.review.own_file import OwnFile
from goldcase.review.roles import BadAnswer, Cells, Item, Role, now


class UnknownItem(LookupError):
    """The browser names an item that this person was never shown."""


@dataclass(frozen=True)
class _Shown:
    held: HeldCases
    item: Item
    questions: list[Row]


class Work:
    """The browser knows an item by a token, which is a hash, so that it tells nothing of gold."""

    def __init__(self, role: Role, answers: OwnFile, skips: OwnFile, secret: str) -> None:
        self.role, self._answers, self.skips, self._secret = role, answers, skips, secret
        self._shown: dict[str, _Shown] = {}
        self._saved: dict[str, Cells] = {}  # a skipped item has no cells
        self._history: dict[str, str | None] = {}  # the token of the item that was saved before
        self._skipped_earlier = {row.get("item") for row in skips.rows()}

    def take_up(self, held: HeldCases, items: list[Item]) -> None:
        """Start again from the cases as they now are, with the items that are due."""
        skipped = self._skipped_earlier
        self._held = held
        self._left = {
            item.key: item
            for item in reversed(items)
            if not (skipped and sha256(item.key) in skipped)
        }
        for token in self._saved:
            self._left.pop(self._shown[token].item.key, None)

    @property
    def progress(self) -> Row:
        return {"done": len(self._saved), "left": len(self._left)}

    @property
    def answered(self) -> int:
        return sum(map(bool, self._saved.values()))

    @property
    def waiting(self) -> int:
        """Return how many items are left, less those that someone else has answered."""
        return sum(not self.role.is_taken(item) for item in self._left.values())

    def next_screen(self) -> Row | None:
        while self._left:
            key, item = self._left.popitem()  # which, unlike a look at the last, is always quick
            if not self.role.is_taken(item):
                self._left[key] = item
                return self._screen(self._held, item)
        return None

    def screen_before(self, token: str | None) -> Row | None:
        """Return the item that was saved before this one, with this person's own answer."""
        earlier = (
            self._history[token] if token in self._history else next(reversed(self._history), None)
        )
        return (
            self._screen(self._shown[earlier].held, self._shown[earlier].item) if earlier else None
        )

    def save(self, token: str, cells: Cells) -> None:
        """Write an answer, unless it is the one just written. It is of the case as it was shown."""
        shown = self._find(token)
        cells = {name: text.strip() for name, text in cells.items() if text.strip()}
        for name in cells.keys() - {"note", *(asked["name"] for asked in shown.questions)}:
            raise BadAnswer(name, "it was not asked")
        for asked in shown.questions:
            is_closed = asked["kind"] == "one" and not asked.keys() & {"open", "ref"}
            options = map(str.strip, asked["options"])
            if not (text := cells.get(asked["name"])) or (is_closed and text not in options):
                raise BadAnswer(asked["name"], "it needs an answer")
        if self._saved.get(token) != cells:
            self._answers.append(self.role.line(shown.held, shown.item, cells))
            self._finish(token, cells)

    def skip(self, token: str, reason: str) -> None:
        item = self._find(token).item
        if not reason.strip():
            raise BadAnswer("reason", "it needs an answer")
        if self._saved.get(token):
            raise BadAnswer("reason", "it has an answer already, which a skip would not withdraw")
        if token not in self._saved:
            about = {"case_id": item.case.id, "person": self.role.person, "role": self.role.name}
            reason = self._held.masked(reason.strip())
            self.skips.append(about | {"reason": reason, "at": now(), "item": sha256(item.key)})
            self._finish(token, {})

    def has_changed(self, token: str) -> bool:
        """Return whether an item's case now has another input than it was shown with."""
        case = self._find(token).item.case
        current = self._held.by_id.get(case.id)
        return not current or current.values["input_sha256"] != case.values["input_sha256"]

    def _finish(self, token: str, cells: Cells) -> None:
        self._history.setdefault(token, next(reversed(self._history), None))
        self._saved[token] = cells
        self._left.pop(self._shown[token].item.key, None)
        if cells:
            self.role.mark_answered(self._shown[token].item)

    def _find(self, token: str) -> _Shown:
        if token not in self._shown:
            raise UnknownItem
        return self._shown[token]

    def _screen(self, held: HeldCases, item: Item) -> Row:
        screen, token = self.role.screen(held, item), sha256(self._secret + item.key)[:24]
        self._shown[token] = _Shown(held, item, screen["questions"])
        return screen | {"token": token, "own": self._saved.get(token)}
