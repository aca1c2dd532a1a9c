"""Read and write goldcase.lock, which has the facts that must outlive a build.

It has one fact on each line, so that git can merge two versions of it.
"""

import json
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from goldcase.core.config.privacy import PrivacyConfig
from goldcase.core.disk import decode_handwritten, write_whole
from goldcase.core.errors import BuildError, ConfigError
from goldcase.core.file_hashes import sha256_of
from goldcase.core.names import counted, listing
from goldcase.core.privacy.allowances import Allowances, AllowedValues
from goldcase.core.privacy.masks import new_key
from goldcase.core.privacy.scanner import Scanner
from goldcase.store.builds import Build, kept_builds
from goldcase.store.migrations import has_keyed_pseudonyms, is_before_the_lock

LOCK_FILE = "goldcase.lock"
FORMAT_VERSION = 2
_ENCODE = json.JSONEncoder(ensure_ascii=False).encode
_HEADER = {"format_version": FORMAT_VERSION, "about": "Written by goldcase compile. Commit it."}
_GATING_KEYS = itemgetter("case", "gates", "source", "provenance")
_OF_SPLITS_OR_GATES = re.compile(r', "(split|gates)": ')
_BOUND_FIELDS = ("input_sha256", "content_sha256", "valid_until")
_COMMIT = f"Run `goldcase compile`, and commit {LOCK_FILE}."

# What a judgement or an approval was first seen with, where it does not say so itself.
# The key is its case, a hash of its own content, and one of the bound fields.
Bindings = dict[tuple[str, str, str], str]


class Gating(NamedTuple):
    """A case that gates in a lane, with all that decides which gates count it."""

    case_id: str
    lane: str
    source: str
    provenance: str


@dataclass
class Lock:
    """The facts of goldcase.lock. Sides, ties and bindings stay even when their case is gone."""

    splits: dict[str, str] = field(default_factory=dict)  # dev or holdout, by case
    dev_ties: dict[str, frozenset[str]] = field(default_factory=dict)  # hashed, by case
    bindings: Bindings = field(default_factory=dict)
    tasks_inside: set[str] = field(default_factory=set)
    leaked_tasks: set[str] = field(default_factory=set)  # for a build without the exports
    gates: set[Gating] = field(default_factory=set)
    failed_checks: set[tuple[str, str]] = field(default_factory=set)  # case and input_sha256
    allowed: AllowedValues = field(default_factory=dict)
    pseudonym_key: str | None = None

    def scanner(self, config: PrivacyConfig) -> Scanner:
        return Scanner(config, self.pseudonym_key, Allowances(config.allow, self.allowed))

    def facts(self) -> Iterator[dict[str, Any]]:
        if self.pseudonym_key:
            yield {"pseudonym_key": self.pseudonym_key}
        for case_id, split in sorted(self.splits.items()):
            ties = sorted(self.dev_ties.get(case_id, ()))
            yield {"case": case_id, "split": split} | ({"ties": ties} if ties else {})
        for case_id, lane, source, provenance in sorted(self.gates):
            yield {"case": case_id, "gates": lane, "source": source, "provenance": provenance}
        for case_id, input_sha256 in sorted(self.failed_checks):
            yield {"case": case_id, "privacy_failed": input_sha256}
        for (case_id, key, name), value in sorted(self.bindings.items()):
            yield {"case": case_id, "unhashed": key, name: value}
        yield from ({"task": task, "seen": "inside"} for task in sorted(self.tasks_inside))
        yield from ({"leaked_task": task} for task in sorted(self.leaked_tasks))
        for key, values in sorted(self.allowed.items()):
            yield {"allowance": key, "values": sorted(values)}

    def learn(self, fact: Any) -> None:
        """Add one line's fact. Where two sides of a merge differ, dev and the first binding win."""
        # Nearly all lines are of these two kinds, and `match` takes three times as long.
        if "gates" in fact:
            self.gates.add(Gating._make(map(sys.intern, _GATING_KEYS(fact))))
        elif "split" in fact and fact["split"] in ("dev", "holdout"):
            case_id, split = sys.intern(fact["case"]), sys.intern(fact["split"])
            self.splits[case_id] = min(split, self.splits.get(case_id, split))
            if ties := fact.get("ties"):
                self.dev_ties[case_id] = frozenset(
                    [*map(str, ties), *self.dev_ties.get(case_id, ())]
                )
        else:
            self._learn_other(fact)

    def _learn_other(self, fact: Any) -> None:
        match fact:
            case {"format_version": int(version)} if version > FORMAT_VERSION:
                raise ConfigError(f"{LOCK_FILE} is of a later goldcase", "Upgrade goldcase.")
            case {"format_version": int()}:
                pass
            case {"case": str(case_id), "privacy_failed": str(input_sha256)}:
                self.failed_checks.add((case_id, input_sha256))
            case {"case": str(case_id), "unhashed": str(key)}:
                (name,) = fact.keys() & _BOUND_FIELDS
                self.bindings.setdefault((case_id, key, name), _bound_value(name, fact[name]))
            case {"task": str(task)}:
                self.tasks_inside.add(task)
            case {"leaked_task": str(task)}:
                self.leaked_tasks.add(task)
            case {"allowance": str(key), "values": list(values)}:
                self.allowed.setdefault(key, frozenset(map(str, values)))
            case {"pseudonym_key": str(key)} if key:
                self.pseudonym_key = self.pseudonym_key or key
            case _:
                raise ValueError


def _bound_value(name: str, value: str) -> str:
    """Return a bound value, or raise ValueError or TypeError if it is not of its field."""
    is_time = name == "valid_until"
    return datetime.fromisoformat(value).isoformat() if is_time else bytes.fromhex(value).hex()


def read_lock(root: Path, *, with_splits_and_gates: bool = True) -> Lock | None:
    """Return the lock, or None if there is none. Its splits and gates are most of its lines."""
    lock, number = Lock(), 1
    try:
        for line in decode_handwritten((root / LOCK_FILE).read_bytes()).split("\n"):
            if line.strip() and (with_splits_and_gates or not _OF_SPLITS_OR_GATES.search(line)):
                lock.learn(orjson.loads(line))
            number += 1
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ConfigError(
            f"cannot read {LOCK_FILE}: {error.strerror}", "Make it readable."
        ) from None
    except (ValueError, TypeError, KeyError, RecursionError):
        raise ConfigError(
            f"{LOCK_FILE}:{number} is damaged",
            "After a merge, delete git's markers and keep the lines of both sides. "
            "Otherwise restore the file: without it, dev cases could be held out.",
        ) from None
    return lock


class LockFile:
    """goldcase.lock as a compile finds it in `lock`, and the rules for changing it."""

    def __init__(self, root: Path, *, locked: bool = False, keeps_gates: bool = False) -> None:
        self._root, self._locked, self._keeps_gates = root, locked, keeps_gates
        self.sha256 = self._hash()  # before it is read, so that an edit meanwhile shows later
        self._stored = read_lock(root)
        self.lock = self._stored or Lock(splits=_first_splits(root))

    def write(self, lock: Lock) -> None:
        if self.would_change(lock) and not self._locked:
            write_lock(self._root, lock)
            self.sha256 = self._hash()

    def with_gates(self, lock: Lock, now: set[Gating]) -> tuple[Lock, list[str]]:
        """Return the lock with the cases that gate now, and the ids of those that left a gate."""
        stopped = sorted({gating.case_id for gating in lock.gates - now})
        if stopped and self._locked:
            raise BuildError(
                f"--locked: {counted(len(stopped), 'case')} stopped gating: "
                f"{listing(stopped, most=3)}",
                "Run `goldcase compile`, and `goldcase explain ID` to see why. "
                f"If that is meant, commit {LOCK_FILE}.",
            )
        return replace(lock, gates=now | lock.gates if self._keeps_gates else now), stopped

    def would_change(self, lock: Lock) -> bool:
        """Return whether the file differs from `lock`. With --locked, a difference is an error."""
        differs = lock != self._stored
        if differs and self._locked:
            self._refuse_changes(lock)
        return differs

    def _refuse_changes(self, changed_lock: Lock) -> None:
        old, new = (
            {_line(fact): fact for fact in lock.facts()}
            for lock in (self._stored or Lock(), changed_lock)
        )
        added, dropped = (
            [one[line] for line in one if line not in other]
            for one, other in ((new, old), (old, new))
        )
        if changed := added or dropped:
            names = dict.fromkeys(
                fact.get("case") or fact.get("task") or fact.get("leaked_task") or "[privacy]"
                for fact in changed
            )
            state = (
                f"would change in {counted(len(changed), 'line')}" if self._stored else "is missing"
            )
            raise BuildError(
                f"--locked: {LOCK_FILE} {state}, for {listing(names, most=3)}", _COMMIT
            )

    def _hash(self) -> str:
        try:
            return sha256_of(self._root / LOCK_FILE)
        except OSError:  # `read_lock` says why, if it matters
            return ""


def gating_of(build: Build) -> set[Gating]:
    rows = build.read("readiness").filter(status="gate").select(Gating._fields).iter_rows()
    return set(map(Gating._make, rows))


def add_pseudonym_key(root: Path, *, locked: bool = False) -> None:
    """Give the lock a key. A workspace gets one only when it needs one, since it is random."""
    lock_file = LockFile(root, locked=locked)
    lock = lock_file.lock
    lock_file.write(replace(lock, pseudonym_key=lock.pseudonym_key or new_key()))


def pseudonym_key_of(root: Path, build: Build) -> str:
    """Return the key of a build's pseudonyms, or "" if it has none."""
    lock = read_lock(root) if has_keyed_pseudonyms(build.manifest.format_version) else None
    return (lock and lock.pseudonym_key) or ""


def _first_splits(root: Path) -> dict[str, str]:
    """Return the cases of builds from before there was a lock, all of which have been seen."""
    old = (
        build for build in kept_builds(root) if is_before_the_lock(build.manifest.format_version)
    )
    return {
        case_id: "dev" for build in old for case_id in build.read("cases", ["case_id"])["case_id"]
    }


def write_lock(root: Path, lock: Lock) -> None:
    lines = map(_line, [_HEADER, *lock.facts()])
    try:
        write_whole((root / LOCK_FILE).resolve(), "".join(lines).encode())
    except OSError as error:
        fix = "Make its folder writable, and see that the disk has room. The last build is intact."
        raise BuildError(f"cannot write {LOCK_FILE}: {error.strerror}", fix) from None


def _line(fact: dict[str, Any]) -> str:
    return _ENCODE(fact) + "\n"
