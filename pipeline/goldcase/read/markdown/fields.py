"""Read `key: value` lines, lists and fenced blocks in Markdown as fields with JSON values."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from markdown_it.tree import SyntaxTreeNode as Node

from goldcase.core.json_values import decode, quoted, without_trailing_commas
from goldcase.read.markdown.cells import plain_text
from goldcase.read.yaml import YamlError, documents

LISTS = ("bullet_list", "ordered_list")
NO_VALUE = '""'

_KEY = r"[^\W\d][^:：*`\n,，。?？!！;；]{0,39}?"
_FIELD = re.compile(
    rf"(?:\[[ xX]\] )?(?P<mark>\*\*|__|`|)(?P<key>{_KEY})"
    r"(?:(?P=mark)\s*[:：]|\s*[:：](?P=mark))(?!//)(?P<value>.*)"
)
_BOLD_KEY = re.compile(r"(?<=[^\s\]])[ \t]+(?=\*\*[^*]{1,40}(?:[:：]\*\*|\*\*[:：]))")
_ITEM = re.compile(r"(\s*)(?:- |\[?\{)")
_FIELD_NAME = re.compile(r"[a-z]+[_.][a-z_.]+")


class BlockError(ValueError):
    """Raised for a fenced block that is marked as JSON or YAML but cannot be read as such."""


@dataclass(frozen=True)
class MarkdownField:
    row: int
    key: str
    value: str  # JSON
    typed: str = ""  # its Markdown, for the links in it

    def extended(self, texts: Sequence[str], separator: str) -> "MarkdownField":
        before = json.loads(self.value) if self.value.startswith('"') else self.value
        return replace(self, value=quoted(separator.join(filter(None, [before, *texts]))))


def first_line(node: Node) -> int:
    return node.map[0] + 1 if node.map else 0


def source_of(node: Node) -> str:
    """Return a block's Markdown, without the marks that make it a quotation, an item or a fence."""
    if node.type in ("inline", "fence", "code_block"):
        return node.content.rstrip("\n")
    return "\n".join(map(source_of, node.children))


def text_of(node: Node) -> str:
    if node.type in ("fence", "code_block"):
        return source_of(node)
    if node.type == "inline":
        return "\n".join(plain_text(line.strip()) for line in node.content.split("\n"))
    return "\n".join(map(text_of, node.children))


def fields_in(paragraph: Node, field_per_line: bool) -> list[MarkdownField]:
    """Return the fields in a paragraph, or none unless its first line is a field.

    A later line continues the value before it, unless its key is marked up or looks like a field's
    name. With `field_per_line`, any `key: value` line begins a field, until a marked-up key is met.
    """
    fields: list[MarkdownField] = []
    lines = enumerate(source_of(paragraph).split("\n"), first_line(paragraph))
    for row, line in ((row, part) for row, whole in lines for part in _BOLD_KEY.split(whole)):
        match = _FIELD.fullmatch(line.strip())
        if match and match["mark"]:  # where keys are bold, a plain line with a colon is just text
            field_per_line = False
        if match and (
            not fields or field_per_line or match["mark"] or _FIELD_NAME.fullmatch(match["key"])
        ):
            fields.append(
                MarkdownField(row, plain_text(match["key"].strip()), "", match["value"].strip())
            )
        elif fields:
            fields[-1] = replace(fields[-1], typed=f"{fields[-1].typed}\n{line.strip()}".strip())
        else:
            break
    return [replace(field, value=quoted(_plain_lines(field.typed))) for field in fields]


def fields_by_item(bullets: Node, is_key: Callable[[str], bool]) -> list[list[MarkdownField]]:
    """Return the fields of each list item.

    An item that begins with an id, or with the same key as another item, has a field on each line.
    """
    heads = [_leading_fields(item, False) for item in bullets.children]
    first_keys = Counter(fields[0].key for fields in heads if fields)
    by_item = []
    for item, fields in zip(bullets.children, heads, strict=True):
        if fields and (is_key(fields[0].key) or first_keys[fields[0].key] > 1):
            fields = _leading_fields(item, True)
        for block in item.children[1:] if fields else ():
            fields = continued(fields, block)
        by_item.append(fields)
    return by_item


def continued(fields: list[MarkdownField], block: Node) -> list[MarkdownField]:
    """Return `fields` with `block` added, as the last one's value or as further fields."""
    *others, last = fields
    if last.value == NO_VALUE:
        return [*others, replace(last, value=_value_of(block), typed=source_of(block))]
    if block.type in LISTS and all(inner := fields_by_item(block, lambda _: False)):
        return [*fields, *(field for item in inner for field in item)]
    return [*others, last.extended([text_of(block)], "\n")]


def fenced_values(fence: Node) -> list[tuple[int, str]] | None:
    """Return the line and JSON of each document in a JSON or YAML block, and otherwise None."""
    language = fence.info.strip().lower().partition(" ")[0] if fence.type == "fence" else "text"
    content, top = fence.content, first_line(fence)
    try:
        if language in ("yaml", "yml"):
            return [(top + node.line, node.as_json()) for node in documents(content)]
        if language in ("json", "jsonc", "json5", ""):
            decode(content)
            return [(top + 1, without_trailing_commas(content).strip())]
    except YamlError as error:
        raise BlockError(f"line {top + error.line} {error}") from None
    except ValueError as error:
        if language:
            raise BlockError(f"in the block at line {top}, {error}") from None
    return None


def item_lines(fence: Node, count: int) -> Sequence[int]:
    """Return the line of each of the `count` records in a fenced list.

    If their openings cannot be found, return consecutive lines from the top of the block.
    """
    top, lines = first_line(fence) + 1, fence.content.split("\n")
    openings = [
        (len(match[1]), top + index)
        for index, line in enumerate(lines)
        if (match := _ITEM.match(line))
    ]
    least = min(openings, default=(0, 0))[0]
    outermost = [row for indent, row in openings if indent == least]
    if len(outermost) == count:
        return outermost
    if count >= len(lines):
        raise BlockError(f"the block at line {top - 1} needs each record on a line of its own")
    return range(top, top + count)


def as_object(fields: Iterable[MarkdownField]) -> str:
    return f"{{{','.join(f'{quoted(field.key)}:{field.value}' for field in fields)}}}"


def _leading_fields(item: Node, field_per_line: bool) -> list[MarkdownField]:
    has_text = item.children and item.children[0].type == "paragraph"
    return fields_in(item.children[0], field_per_line) if has_text else []


def _plain_lines(typed: str) -> str:
    return plain_text(typed) if typed[:1] in "[{" else "\n".join(map(plain_text, typed.split("\n")))


def _value_of(block: Node) -> str:
    if block.type in LISTS:
        return _list_value(block, fields_by_item(block, lambda _: False))
    values = [value for _, value in fenced_values(block) or ()]
    if len(values) > 1:
        return f"[{','.join(values)}]"
    return values[0] if values else quoted(text_of(block))


def _list_value(bullets: Node, by_item: Sequence[list[MarkdownField]]) -> str:
    """Return a Markdown list as JSON.

    Plain items become a list of strings, items of one field an object, and longer items a list of
    objects.
    """
    if not all(by_item):
        return f"[{','.join(quoted(text_of(item)) for item in bullets.children)}]"
    if all(len(fields) == 1 for fields in by_item):
        return as_object(fields[0] for fields in by_item)
    return f"[{','.join(map(as_object, by_item))}]"
