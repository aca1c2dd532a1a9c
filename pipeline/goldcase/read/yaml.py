"""Read YAML that holds a list of records, a list inside a wrapper, or a document a record.

Nodes are built from the parser's events, because PyYAML's composer loses the line of an alias,
hides whether a tag was written, and refuses an anchor that is defined twice.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl
import yaml

from goldcase.core import limits
from goldcase.core.errors import InputError
from goldcase.core.json_values import quoted
from goldcase.read.files import RawFile
from goldcase.read.json.document import refuse_empty_cases
from goldcase.read.json.reader import BLOCK_RECORDS, JsonReader, numbered, parts_at
from goldcase.read.json.record_paths import EXPLORED_ITEMS, Tree
from goldcase.read.json.record_walk import RecordWalk
from goldcase.read.text import Text, unfenced

_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
# Null is left out, since it is also a surname.
_JSON_LITERALS = dict.fromkeys(["", "~", "null", "NULL"], "null") | {
    spelling: word for word in ("true", "false") for spelling in (word, word.title(), word.upper())
}
_TAG_PREFIX = "tag:yaml.org,2002:"
_TYPED_TAGS = [None, *(_TAG_PREFIX + name for name in ("int", "float", "bool", "null"))]
_OTHER_TAGS = ["!", *(_TAG_PREFIX + name for name in ("str", "timestamp", "binary", "seq", "map"))]
_MERGE = "<<"
_WRAPPER_DEPTH = 10  # the levels above a record, which its own limit does not count

_COMMON_MISTAKES = {
    r"^\s*\t": "Indent with spaces, not tabs.",
    "：": "Put an ASCII colon and a space after each key.",
    "[\xa0\u3000]": "It has a no-break or a full-width space; type an ordinary one.",
}


class YamlError(ValueError):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


@dataclass(slots=True)
class Node:
    line: int
    text: str  # a scalar as JSON, or the bracket that opens a list or an object
    children: list["Node"] = field(default_factory=list)  # an object's keys and values in turn
    typed: str = ""  # a scalar as text, for when it is a key
    size: int = 1
    depth: int = 0

    @property
    def pairs(self) -> list[tuple[str, "Node"]]:
        keys, values = self.children[::2], self.children[1::2]
        return [(key.typed, value) for key, value in zip(keys, values, strict=True)]

    def as_json(self) -> str:
        if self.text == "[":
            return f"[{','.join(child.as_json() for child in self.children)}]"
        if self.text == "{":
            return (
                f"{{{','.join(f'{quoted(key)}:{value.as_json()}' for key, value in self.pairs)}}}"
            )
        return self.text


def documents(text: str) -> list[Node]:
    """Return the documents in `text` that are not empty. Raises YamlError."""
    try:
        return [node for node in _build_nodes(yaml.parse(text, _PARSER)) if node.text != "null"]
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        if "nesting depth" in (error.problem or ""):  # the parser's own limit, met while it peeks
            _check_depth(limits.EXPORT_DEPTH, mark.line + 1 if mark else 1)
        if "simple key" in (error.context or ""):  # the parser notices only on the next line
            mark = error.context_mark
        raise YamlError(mark.line + 1 if mark else 1, f"is not YAML ({error.problem})") from None
    except yaml.YAMLError:
        control = re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", text)
        line = text.count("\n", 0, control.start() if control else 0) + 1
        raise YamlError(line, "is not YAML (it has a control character)") from None


def _build_nodes(events: Iterator[yaml.Event]) -> Iterator[Node]:
    anchors: dict[str | None, Node] = {}
    unfinished: list[tuple[Node, str | None]] = []
    expanded = 0
    for event in events:
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.CollectionStartEvent):
            _check_tag(event.tag, line)
            _check_depth(len(unfinished), line)
            bracket = "{" if isinstance(event, yaml.MappingStartEvent) else "["
            unfinished.append((Node(line, bracket), event.anchor))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            node, anchor = unfinished.pop()
            anchors[anchor] = _finish_collection(node)
        elif isinstance(event, yaml.ScalarEvent):
            node = anchors[event.anchor] = _scalar(event, line)
        elif isinstance(event, yaml.AliasEvent):
            if not (target := anchors.get(event.anchor)):
                raise YamlError(line, f"has *{event.anchor}, and no finished &{event.anchor} above")
            node = Node(line, target.text, target.children, target.typed, target.size, target.depth)
            if (expanded := expanded + node.size) > limits.YAML_ALIAS_BYTES:
                most = limits.YAML_ALIAS_BYTES // limits.MIB
                raise YamlError(line, f"has aliases that expand past the limit of {most} MiB")
        else:
            continue
        if unfinished:
            unfinished[-1][0].children.append(node)
        else:
            yield node


def _scalar(event: yaml.ScalarEvent, line: int) -> Node:
    _check_tag(event.tag, line)
    value, text = event.value, None
    if event.tag in _TYPED_TAGS and (event.tag or not event.style):
        text = value if _NUMBER.fullmatch(value) else _JSON_LITERALS.get(value)
    # Each value costs memory beyond its text, which the limit on aliases has to count.
    return Node(line, text or quoted(value), typed=value, size=len(value) + 16)


def _finish_collection(node: Node) -> Node:
    if node.text == "{":
        if bad_key := next((key for key in node.children[::2] if key.text in ("[", "{")), None):
            raise YamlError(bad_key.line, "has a key that is not text; put {{ }} in quotes")
        if any(key.typed == _MERGE for key in node.children[::2]):
            node.children = _apply_merge_keys(node)
    node.size = 16 + sum(child.size for child in node.children)
    node.depth = 1 + max((child.depth for child in node.children), default=0)
    _check_depth(node.depth, node.line)
    return node


def _apply_merge_keys(node: Node) -> list[Node]:
    """Return a mapping's children with the keys that `<<: *base` adds. The first base wins."""
    pairs = [(key, value) for key, value in node.pairs if key != _MERGE]
    known = {key for key, _ in pairs}
    for value in (value for key, value in node.pairs if key == _MERGE):
        for base in value.children if value.text == "[" else [value]:
            if base.text != "{":
                raise YamlError(base.line, "merges something that is not a mapping")
            pairs += [(key, inner) for key, inner in base.pairs if key not in known]
            known |= {key for key, _ in base.pairs}
    return [part for key, value in pairs for part in (Node(value.line, "", typed=key), value)]


def _check_tag(tag: str | None, line: int) -> None:
    if tag not in _TYPED_TAGS and tag not in _OTHER_TAGS:
        shown = str(tag).replace(_TAG_PREFIX, "!!")
        raise YamlError(line, f"has the tag {shown[:60]}, which goldcase does not follow")


def _check_depth(depth: int, line: int) -> None:
    if depth > limits.JSON_DEPTH + _WRAPPER_DEPTH:
        raise YamlError(line, f"is nested deeper than the limit of {limits.JSON_DEPTH} levels")


class YamlTree(Tree[Node]):
    def opening(self, value: Node) -> str:
        if value.text != "[":
            return value.text[:1]
        return "[" + (value.children[0].text[:1] if value.children else "]")

    def pairs(self, value: Node) -> list[tuple[str, Node]]:
        return value.pairs

    def items(self, value: Node) -> Sequence[Node]:
        return value.children

    def text(self, value: Node) -> str:
        return value.as_json()


_TREE = YamlTree()


class YamlReader(JsonReader):
    FORMAT = "YAML"

    def open(self) -> None:
        config, values = self.file.config, _read_documents(self.file, self.text)
        uses_preset = not config.records and _TREE.matches_preset(config.tool.records, values)
        if values and not uses_preset:
            self.records_path = config.records or _TREE.infer_records_path(
                self, values[:EXPLORED_ITEMS], is_paged=False
            )
        walk = RecordWalk(self, _TREE, uses_preset, with_parents=self.carries_parents)
        records = [(node.line, text) for node, text in walk.records(lambda: values)]
        lines = [line for line, _ in records]
        self._document = numbered(pl.Series([text for _, text in records], dtype=pl.String))
        # Records that share a line, or come through an alias, keep their place as their row.
        if lines == sorted(set(lines)):
            self._document = self._document.with_columns(row=pl.Series(lines, dtype=pl.Int64))
        self._parents = dict(zip(self._document["row"], walk.parents, strict=False))

    def _frames(self, wanted: Sequence[str] | None) -> Iterator[pl.DataFrame]:
        return self._document.iter_slices(BLOCK_RECORDS)

    @classmethod
    def parts(cls, file: RawFile) -> list[dict[str, str]]:
        return parts_at(_TREE.paths(_read_documents(file, Text(file))))


def _read_documents(file: RawFile, text: Text) -> list[Node]:
    whole = re.sub(r"\r\r\n|\r\n?", "\n", unfenced(text.whole()))
    try:
        nodes = documents(whole)
    except YamlError as error:
        near = "\n".join(whole.split("\n", error.line)[max(error.line - 2, 0) : error.line])
        fixes = (
            fix
            for pattern, fix in _COMMON_MISTAKES.items()
            if re.search(pattern, near, re.MULTILINE)
        )
        fix = next(fixes, "Mend it at that line.")
        raise InputError(f"{file.name}:{error.line} {error}", fix) from None
    if not nodes:
        refuse_empty_cases(file)
    elif nodes[0].text not in ("[", "{"):
        raise InputError(f"{file.name} holds no records", "Write a list of mappings.")
    return nodes
