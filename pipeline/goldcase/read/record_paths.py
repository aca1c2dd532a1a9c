"""Find the records in a JSON or YAML document."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from goldcase.errors import InputError
from goldcase.names import counted, listing, quote
from goldcase.read.reader import Reader

Value = TypeVar("Value")

KEY = "(key)"  # the column that a record gets from the key that it is under

_EACH, _EVERY_KEY = "[]", "*"
_EXPLORED_DEPTH = 5
_EXPLORED_ITEMS = 5
_EXPLORED_PATHS = 30


class Tree(ABC, Generic[Value]):
    """How to look into one format's values."""

    @abstractmethod
    def opening(self, value: Value) -> str:
        """How the value begins as JSON, without white space: `{`, `[{`, `[]` and so on."""

    @abstractmethod
    def pairs(self, value: Value) -> list[tuple[str, Value]]:
        """An object's members, with any that repeat a key."""

    @abstractmethod
    def items(self, value: Value) -> Sequence[Value]: ...

    @abstractmethod
    def with_key(self, key: str, value: Value) -> Value:
        """An object with one more member, KEY."""

    def is_object(self, value: Value) -> bool:
        return self.opening(value).startswith("{")

    def is_list(self, value: Value) -> bool:
        return self.opening(value).startswith("[")

    def members(self, value: Value) -> dict[str, Value]:
        return dict(self.pairs(value)) if self.is_object(value) else {}

    def flattened(self, values: Sequence[Value]) -> list[Value]:
        lists = (self.items(value) if self.is_list(value) else [value] for value in values)
        return [item for items in lists for item in items]

    def holders(self, reader: Reader, values: Sequence[Value]) -> Sequence[Value]:
        """From a document's top-level values, the lists of records, or the records themselves."""
        config = reader.file.config
        if not config.records and (steps := self.preset_steps(config.tool.records, values[0])):
            for keys in steps:
                members = map(self.members, self.flattened(values))
                # OTLP leaves out a list that is empty.
                values = [found[key] for found in members for key in keys if key in found]
            return values
        path = reader.records_path = config.records or self._evident_path(reader, values[0])
        for step in re.findall(r"[^.\[\]]+|\[\]", path.removesuffix(_EACH)):
            values = self._step(reader, path, values, step)
        if (
            path
            and not path.endswith(_EVERY_KEY)
            and (others := [value for value in values if not self.is_list(value)])
        ):
            self._pass_over(reader, path, "a list", others, len(values))
            return [value for value in values if self.is_list(value)]
        return values

    def preset_steps(self, steps: list[list[str]], first: Value) -> list[list[str]]:
        """A preset's way to the records, if this document is laid out for it."""
        tops = self.flattened([first])[:_EXPLORED_ITEMS] if steps else []
        return steps if any(key in self.members(top) for top in tops for key in steps[0]) else []

    def paths(self, values: Sequence[Value]) -> list[str]:
        """Where a document has objects in a list or under keys, the shallowest first."""
        found: list[str] = []
        level = {"": list(values[:_EXPLORED_ITEMS])}
        for _ in range(_EXPLORED_DEPTH):
            deeper: dict[str, list[Value]] = {}
            for path, value in ((at, value) for at, values in level.items() for value in values):
                for inner_path, inner in self._inside(path, value, found):
                    deeper.setdefault(inner_path, []).append(inner)
            level = {path: values[:_EXPLORED_ITEMS] for path, values in deeper.items()}
        return list(dict.fromkeys(found))[:_EXPLORED_PATHS]

    def _inside(self, path: str, value: Value, found: list[str]) -> Iterator[tuple[str, Value]]:
        objects = [value]
        if self.opening(value) == "[{":
            path += _EACH
            found.append(path)
            objects = list(self.items(value)[:_EXPLORED_ITEMS])
        elif self._is_keyed(value):
            found.append(f"{path}.{_EVERY_KEY}".removeprefix("."))
        for key, inner in (pair for item in objects for pair in self.members(item).items()):
            if (
                key.isprintable()
                and re.fullmatch(r"[^.\[\]*]+", key)
                and self.opening(inner)[:1] in ("[", "{")
            ):
                yield f"{path}.{key}".removeprefix("."), inner

    def _is_keyed(self, value: Value) -> bool:
        """Whether its members look like records: objects that have a key in common."""
        first = list(self.members(value).values())[:_EXPLORED_ITEMS]
        return len(first) > 1 and bool(set.intersection(*(set(self.members(at)) for at in first)))

    def _evident_path(self, reader: Reader, value: Value) -> str:
        """The only list of objects in a wrapper, or else the value itself."""
        members = self.members(value)
        if reader.has_key_column(members):
            return ""
        lists = [key for key, inner in members.items() if self.opening(inner) == "[{"]
        lists = lists or [key for key, inner in members.items() if self.opening(inner) == "[]"]
        if len(lists) > 1:
            file = reader.file
            cause = f"{file.name} has several lists that could be its records: {listing(lists)}"
            raise InputError(cause, file.setting("records", quote(f"{lists[0]}[]")))
        return f"{lists[0]}[]" if lists else ""

    def _step(self, reader: Reader, path: str, values: Sequence[Value], step: str) -> list[Value]:
        found: list[Value] = []
        others = []
        for value in values:
            pairs = self.pairs(value) if self.is_object(value) else []
            if step == _EACH and self.is_list(value):
                found += self.items(value)
            elif inner := [at for key, at in pairs if key == step]:
                if len(inner) > 1:
                    cause = f"{reader.file.name} has the key {quote(step)} twice in one object"
                    raise InputError(cause, "Join the two, or rename one.")
                found += inner
            elif step == _EVERY_KEY and pairs:
                found += (self.with_key(key, at) if self.is_object(at) else at for key, at in pairs)
            else:
                others.append(value)
        if others:
            wanted = "a list" if step == _EACH else quote(step)
            self._pass_over(reader, path, wanted, others, len(values))
        return found

    def _pass_over(
        self, reader: Reader, path: str, wanted: str, others: list[Value], among: int
    ) -> None:
        file = reader.file
        keys = Counter(key for value in others[:_EXPLORED_ITEMS] for key in self.members(value))
        has = listing(keys) or ("a list" if self.is_list(others[0]) else "a single value")
        where = f"no records at {quote(path)}: where {wanted} should be, it has {has}"
        if len(others) == among:
            fix = file.setting("records", '"data[].rows[]"') + "  with this file's own keys"
            raise InputError(f"{file.name} has {where}", fix)
        reader.warn(f"{file.name}, in {len(others):,} of {counted(among, 'place')}, has {where}")
