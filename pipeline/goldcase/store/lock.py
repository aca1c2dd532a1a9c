"""goldcase.lock: what must outlive a build. One fact a line, so that git can merge two of them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from goldcase.errors import BuildError, ConfigError
from goldcase.handwritten import decode_handwritten
from goldcase.names import counted, listing
from goldcase.read.hashing import sha256_of
from goldcase.store.builds import kept_builds
from goldcase.store.disk import write_whole

LOCK_FILE = "goldcase.lock"
FORMAT_VERSION = 1
_ENCODE = json.JSONEncoder(ensure_ascii=False).encode
_HEADER = {"format_version": FORMAT_VERSION, "about": "Written by goldcase compile. Commit it."}

# The input that a judgement or approval without a hash was first seen with, by case and key.
Bindings = dict[tuple[str, str], str]


@dataclass
class Lock:
    """It only grows, but for a case that leaves the holdout."""

    splits: dict[str, str] = field(default_factory=dict)  # dev or holdout, by case
    dev_ties: dict[str, set[str]] = field(default_factory=dict)  # hashed, by case
    bindings: Bindings = field(default_factory=dict)
    tasks_inside: set[str] = field(default_factory=set)

    def copy(self) -> "Lock":
        ties = {case_id: set(own) for case_id, own in self.dev_ties.items()}
        return Lock(dict(self.splits), ties, dict(self.bindings), set(self.tasks_inside))

    def facts(self) -> Iterator[dict[str, Any]]:
        for case_id, split in sorted(self.splits.items()):
            ties = sorted(self.dev_ties.get(case_id, ()))
            yield {"case": case_id, "split": split} | ({"ties": ties} if ties else {})
        for (case_id, key), input_sha256 in sorted(self.bindings.items()):
            yield {"case": case_id, "unhashed": key, "input_sha256": input_sha256}
        yield from ({"task": task, "seen": "inside"} for task in sorted(self.tasks_inside))

    def learn(self, fact: Any) -> None:
        """Where the two sides of a merge differ, dev wins, and so does the first binding."""
        match fact:
            case {"format_version": int(version)} if version > FORMAT_VERSION:
                raise ConfigError(f"{LOCK_FILE} is of a later goldcase", "Upgrade goldcase.")
            case {"format_version": int()}:
                pass
            case {"case": str(case_id), "split": "dev" | "holdout" as split}:
                self.splits[case_id] = min(split, self.splits.get(case_id, split))
                if ties := fact.get("ties"):
                    self.dev_ties.setdefault(case_id, set()).update(map(str, ties))
            case {"case": str(case_id), "unhashed": str(key), "input_sha256": str(seen)}:
                self.bindings.setdefault((case_id, key), bytes.fromhex(seen).hex())
            case {"task": str(task)}:
                self.tasks_inside.add(task)
            case _:
                raise ValueError


def read_lock(root: Path) -> Lock | None:
    lock, number = Lock(), 1
    try:
        for line in decode_handwritten((root / LOCK_FILE).read_bytes()).split("\n"):
            if line.strip():
                lock.learn(json.loads(line))
            number += 1
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ConfigError(
            f"cannot read {LOCK_FILE}: {error.strerror}", "Make it readable."
        ) from None
    except (ValueError, TypeError, RecursionError):
        raise ConfigError(
            f"{LOCK_FILE}:{number} is damaged",
            "After a merge, delete git's markers and keep the lines of both sides. "
            "Otherwise restore the file: without it, dev cases could be held out.",
        ) from None
    return lock


class LockFile:
    """`lock` starts as the file has it, and gains what a compile learns."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.sha256 = self._hash()  # before it is read, so that an edit meanwhile shows later
        self._stored = read_lock(root)
        self.lock = self._stored.copy() if self._stored else _first_lock(root)

    @property
    def has_changed(self) -> bool:
        return self.lock != self._stored

    def write(self) -> None:
        write_lock(self._root, self.lock)
        self.sha256 = self._hash()

    def refuse_change(self) -> None:
        known = set(map(_line, (self._stored or Lock()).facts()))
        if new := [fact for fact in self.lock.facts() if _line(fact) not in known]:
            names = dict.fromkeys(fact.get("case") or fact["task"] for fact in new)
            state = f"would change in {counted(len(new), 'line')}" if self._stored else "is missing"
            raise BuildError(
                f"--locked: {LOCK_FILE} {state}, for {listing(names, most=3)}",
                f"Run `goldcase compile`, and commit {LOCK_FILE}.",
            )

    def _hash(self) -> str:
        try:
            return sha256_of(self._root / LOCK_FILE)
        except OSError:  # `read_lock` says why, if it matters
            return ""


def _first_lock(root: Path) -> Lock:
    """Builds from before there was a lock held nothing out, so their cases have been seen."""
    old = (build for build in kept_builds(root) if build.manifest.format_version == 1)
    return Lock({case_id: "dev" for build in old for case_id in build.read("cases")["case_id"]})


def write_lock(root: Path, lock: Lock) -> None:
    lines = map(_line, [_HEADER, *lock.facts()])
    try:
        write_whole((root / LOCK_FILE).resolve(), "".join(lines).encode())
    except OSError as error:
        fix = "Make its folder writable, and see that the disk has room. The last build is intact."
        raise BuildError(f"cannot write {LOCK_FILE}: {error.strerror}", fix) from None


def _line(fact: dict[str, Any]) -> str:
    return _ENCODE(fact) + "\n"
