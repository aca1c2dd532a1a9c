"""The state behind the app: the cases, and the work of each person who has a link."""

import hmac
import secrets
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from goldcase.authoring.editor import Editor, with_editor
from goldcase.compile.config import load_config
from goldcase.core.errors import ConfigError, GoldcaseError
from goldcase.core.globs import on_disk
from goldcase.core.progress import Progress, silent
from goldcase.core.results import Row
from goldcase.review.held_cases import HeldCases, stamps_of
from goldcase.review.own_file import ENDING, OwnFile, file_name
from goldcase.review.roles import Cells, Owner, Role
from goldcase.review.work import Work

_SKIPS_SHOWN = 100


class Session:
    """Each method takes one lock, since the server calls them from several threads."""

    def __init__(
        self, root: Path, roles_of: Callable[[Editor], Sequence[Role]], progress: Progress
    ) -> None:
        self._root, self._lock = root, threading.Lock()
        self.works: dict[str, Work] = {}  # by the secret in that person's link
        self.warnings: list[str] = []
        with_editor(root, progress, partial(self._start, roles_of))

    def _start(self, roles_of: Callable[[Editor], Sequence[Role]], editor: Editor) -> None:
        roles, self._held = (
            roles_of(editor),
            HeldCases(editor, stamps_of(self._root, editor.config)),
        )
        due = [role.due(self._held) for role in roles]
        self.warnings = [warning for _, warnings in due for warning in warnings]
        if not (any(items for items, _ in due) or isinstance(roles[-1], Owner)):
            fix = "; ".join(self.warnings) or "`goldcase next` says what the cases lack."
            raise ConfigError(f"nothing awaits {' or '.join(role.person for role in roles)}", fix)
        for role, (items, _) in zip(roles, due, strict=True):
            name = file_name(role.person)
            file, _ = editor.place_for(role.KIND, role.FOLDER, f"*{ENDING}", partial(_given, name))
            path, secret = on_disk(self._root, file), secrets.token_urlsafe(24)
            skips = OwnFile(path.parent / "skipped" / f"{role.name}-{path.name}")
            self.works[secret] = Work(role, OwnFile(path), skips, secret)
            self.works[secret].take_up(self._held, items)
        self._held.stamps[:1] = stamps_of(self._root, editor.config)[:1]  # of our own edit

    def work_of(self, secret: str) -> Work | None:
        given = secret.encode(errors="replace")
        matching = (
            work for own, work in self.works.items() if hmac.compare_digest(own.encode(), given)
        )
        return next(matching, None)

    def state(self, work: Work) -> Row:
        """Return what a page starts with. An owner's has every answer so far."""
        with self._lock:
            is_owner = isinstance(work.role, Owner)
            self._refresh(always=is_owner)
            return self._reply(work, work.next_screen()) | (
                {"overview": self._overview()} if is_owner else {}
            )

    def back(self, work: Work, token: str | None) -> Row:
        with self._lock:
            return self._reply(work, work.screen_before(token))

    def save(self, work: Work, token: str, cells: Cells) -> Row:
        with self._lock:
            work.save(token, cells)
            self._refresh()
            return self._reply(work, work.next_screen()) | {"stale": work.has_changed(token)}

    def skip(self, work: Work, token: str, reason: str) -> Row:
        with self._lock:
            work.skip(token, reason)
            return self._reply(work, work.next_screen())

    def _reply(self, work: Work, screen: Row | None) -> Row:
        role = work.role
        return {"person": role.person, "role": role.name, "screen": screen} | work.progress

    def _refresh(self, *, always: bool = False) -> None:
        """Read the cases again if their files changed. While one is broken, the old ones stay."""
        stamps = stamps_of(self._root, self._held.editor.config)
        if stamps == self._held.stamps and not always:
            return
        self._held.stamps = stamps
        with suppress(GoldcaseError):
            stamps = stamps_of(self._root, load_config(self._root))
            self._held = with_editor(self._root, silent, lambda editor: HeldCases(editor, stamps))
            for work in self.works.values():
                work.take_up(self._held, work.role.due(self._held)[0])

    def _overview(self) -> Row:
        cases = self._held.editor.cases
        counted = cases.labelled.judgements.filter(standing="counted")
        labelled = Counter(counted["person"])
        raters = [work for work in self.works.values() if work.role.KIND == "ratings"]
        if raters:
            labelled = Counter({work.role.person: work.answered for work in raters})
        waiting = {
            work.role.person: work.waiting
            for work in self.works.values()
            if not isinstance(work.role, Owner)
        }
        statuses = cases.frame["adjudication.status"].fill_null("unlabeled")
        skips = (
            OwnFile(path).rows() for path in sorted(self._root.glob(f"raw/*/skipped/*{ENDING}"))
        )
        return {
            "people": [
                {"person": person, "labelled": labelled[person], "left": waiting.get(person)}
                for person in dict.fromkeys([*waiting, *labelled])
            ],
            "statuses": [
                {"status": status, "cases": count}
                for status, count in Counter([] if raters else statuses).items()
            ],
            "agreement": self._held.agreement,
            "skips": [
                {key: row.get(key) for key in ("case_id", "person", "reason")}
                for rows in skips
                for row in rows
            ][-_SKIPS_SHOWN:],
        }


def _given(name: str, others: list[Path]) -> str:
    return name
