"""Group a Markdown document's fields by the heading or the list item that they come under."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from goldcase.core.json_values import quoted
from goldcase.core.names import fold
from goldcase.read.json.document import JsonTree
from goldcase.read.markdown import fields as parts
from goldcase.read.markdown.fields import LISTS, NO_VALUE, BlockError, MarkdownField

# As in "C1: a common name", "Case 12 - two answers" or "用例3、同名".
LABEL = re.compile(
    r"(?P<id>(?:[^\W\d]{1,12}[-_ #]{0,2}){0,3}[0-9](?:[-.]?[0-9A-Za-z_])*)"
    r"(?:(?:\s*[:：.、)）|·]|\s+[-–—]+|\s*[–—]+|\s)\s*(?P<title>.*))?",
    re.DOTALL,
)
_JSON = JsonTree()
_ITEM_LEVEL = 7
_ITEM = re.compile(r"(?:\[[ xX]\] )?(?P<text>.*?)(?: *(?: ->|=>|→) *(?P<expected>.+))?", re.DOTALL)


@dataclass
class Section:
    row: int
    level: int
    heading: str
    parent: "Section | None" = field(default=None, repr=False)
    fields: list[MarkdownField] = field(default_factory=list)
    prose: list[str] = field(default_factory=list)
    fault: str | None = None
    is_titled: bool = True  # False for one of several records under one heading

    @property
    def keys(self) -> set[str]:
        return {fold(field.key) for field in self.fields}

    @property
    def is_item(self) -> bool:
        return self.level == _ITEM_LEVEL


class Outline:
    def __init__(self, tokens: Sequence[Token], is_key: Callable[[str], bool]) -> None:
        self._is_key = is_key
        self.bullets: list[Section] = []  # every outer list item, should the file be a plain list
        self._plain_bullets = 0
        self._prose_start: int | None = None  # len(prose) at the last paragraph of fields
        self.headed = [Section(1, 0, "", is_titled=False)]
        self._items: list[Section] = []
        for node in Node(list(_without_tables(tokens))).children:
            # A --- right under some fields makes them a heading, though it is meant as a divider.
            if node.markup == "-" and node.type == "heading" and _are_fields(node):
                self.headed[-1].fields += parts.fields_in(node, field_per_line=True)
            elif node.type == "heading":
                self._begin_section(node)
            else:
                self._add(self.headed[-1], node)

    def sections(self) -> list[Section]:
        whole = [
            part for section in self._with_subheadings_folded() for part in self._split(section)
        ]
        filled = [section for section in whole if section.fields or section.fault or section.prose]
        return sorted(filled + self._items, key=lambda section: section.row)

    def section_at(self, row: int) -> Section:
        return self.headed[bisect(self.headed, row, key=lambda section: section.row) - 1]

    def is_plain_list(self, sections: list[Section]) -> bool:
        """Return whether the document is a list of sentences, even if a few have a colon."""
        fields = sum(len(section.fields) for section in sections)
        is_bare = not self._items and all(
            len(section.keys) < 2 and not section.fault for section in sections
        )
        return is_bare and self._plain_bullets > fields

    def _begin_section(self, node: Node) -> None:
        self._prose_start = None
        level, parent = int(node.tag[1]), self.headed[-1]
        while parent.parent and parent.level >= level:
            parent = parent.parent
        self.headed.append(Section(parts.first_line(node), level, parts.text_of(node), parent))

    def _add(self, section: Section, block: Node) -> None:
        try:
            self._read(section, block)
        except BlockError as error:
            section.fault = section.fault or str(error)

    def _read(self, section: Section, block: Node) -> None:
        last = section.fields[-1] if section.fields else None
        # A line such as "Candidates:" introduces the block after it.
        is_introduced = last and last.value == NO_VALUE and self._introduces(last, block)
        if block.type in ("hr", "html_block") or parts.source_of(block).startswith("|"):
            return
        if block.type == "paragraph" and (fields := parts.fields_in(block, field_per_line=True)):
            self._take_paragraph(section, fields)
        elif is_introduced:
            section.fields = parts.continued(section.fields, block)
        elif block.type in LISTS:
            self._read_list(section, block)
        elif not self._read_fence(section, block):
            section.prose.append(parts.text_of(block))

    def _take_paragraph(self, section: Section, fields: list[MarkdownField]) -> None:
        """Add a paragraph's fields to `section`.

        Prose between two paragraphs of fields continues the last value of the earlier one.
        """
        if self._prose_start is not None and section.fields and section.prose[self._prose_start :]:
            section.fields[-1] = section.fields[-1].extended(
                section.prose[self._prose_start :], "\n\n"
            )
            del section.prose[self._prose_start :]
        section.fields += fields
        self._prose_start = len(section.prose)

    def _introduces(self, last: MarkdownField, block: Node) -> bool:
        is_next = parts.first_line(block) - last.row <= 2
        is_record = block.type in LISTS and any(
            self._is_key(field.key) or self._has_id_label(item)
            for item, fields in zip(block.children, self._by_item(block), strict=True)
            for field in fields[:1]
        )
        return is_next and not is_record

    def _by_item(self, bullets: Node) -> list[list[MarkdownField]]:
        return parts.fields_by_item(bullets, self._is_key)

    def _read_list(self, section: Section, bullets: Node) -> None:
        items = [item for item in bullets.children if item.children]
        by_item = dict(zip(bullets.children, self._by_item(bullets), strict=True))
        are_named = len(items) > 1 and all(map(self._has_id_label, items)) and not section.fields
        holders = {
            item
            for item in items
            if (not by_item[item] or self._has_id_label(item))
            and any(block.type in LISTS and all(self._by_item(block)) for block in item.children)
        }
        self._prose_start = None
        for item in items:
            inner = _item_section(item, section)
            if are_named or item in holders or (holders and not by_item[item]):
                self._items.append(inner)
                for block in item.children[1:]:
                    self._add(inner, block)
                continue
            if by_item[item]:
                section.fields += by_item[item]
            else:
                section.prose.append(parts.text_of(item))
            if not section.is_item:
                self.bullets.append(
                    replace(inner, prose=list(map(parts.text_of, item.children[1:])))
                )
                self._plain_bullets += not by_item[item]

    def _has_id_label(self, item: Node) -> bool:
        label = LABEL.fullmatch(parts.text_of(item.children[0])) if item.children else None
        return bool(label and " " not in label["id"] and not label["id"].isdigit())

    def _read_fence(self, section: Section, fence: Node) -> bool:
        """Read a fenced object as fields, or a list of objects with ids as records.

        Return whether the block was either of those.
        """
        values = parts.fenced_values(fence) or []
        objects = _JSON.flattened([value for _, value in values])
        if not objects or not all(item.startswith("{") for item in objects):
            return False
        if len(values) == 1 and not _JSON.is_list(values[0][1]):
            section.fields += (
                MarkdownField(values[0][0], *pair) for pair in _JSON.pairs(objects[0])
            )
            return True
        if not any(self._is_key(key) for key in _JSON.members(objects[0])):
            return False
        for row, item in zip(parts.item_lines(fence, len(objects)), objects, strict=True):
            fields = [MarkdownField(row, *pair) for pair in _JSON.pairs(item)]
            self._items.append(replace(section, row=row, fields=fields, prose=[], is_titled=False))
        return True

    def _with_subheadings_folded(self) -> Iterator[Section]:
        """Yield the sections, merging a recurring subheading such as "Input" into its parent."""
        headings = {
            (fold(section.heading), section.parent.row) for section in self.headed if section.parent
        }
        parents = Counter(heading for heading, _ in headings)
        for section in reversed(self.headed):
            parent, recurs = section.parent, parents[fold(section.heading)] > 1
            has_id = LABEL.fullmatch(section.heading) or any(map(self._is_key, section.keys))
            if not parent or not recurs or has_id:
                yield section
                continue
            text = quoted("\n".join(section.prose))
            parent.fields += section.fields
            parent.fields += (
                [MarkdownField(section.row, section.heading, text)] if section.prose else []
            )
            parent.fault = parent.fault or section.fault

    def _split(self, section: Section) -> Iterator[Section]:
        """Yield a section as several records if its id, or a run of its keys, is repeated."""
        fields = sorted(section.fields, key=lambda field: field.row)
        keys = [fold(field.key) for field in fields]
        repeated = [key for key, count in Counter(keys).items() if count > 1]
        is_pattern = len(repeated) > 1 and keys[0] == repeated[0]
        if not (is_pattern or any(map(self._is_key, repeated))):
            yield replace(section, fields=fields)
            return
        starts = [index for index, key in enumerate(keys) if key == repeated[0]]
        for start, end in zip(starts, [*starts[1:], len(fields)], strict=True):
            row = fields[start].row
            yield replace(section, row=row, fields=fields[start:end], prose=[], is_titled=False)
        if starts[0] or section.fault:
            yield replace(section, fields=fields[: starts[0]], is_titled=False)


def _item_section(item: Node, parent: Section) -> Section:
    """Return a list item as a section whose heading is the item's text.

    In an item such as `Who is she? -> ask`, the text after the arrow is the field `expected`.
    """
    row, text = parts.first_line(item), parts.text_of(item.children[0])
    match = _ITEM.fullmatch(text)
    section = Section(row, _ITEM_LEVEL, match["text"] if match else text, parent)
    if match and match["expected"]:
        section.fields.append(MarkdownField(row, "expected", quoted(match["expected"])))
    if re.fullmatch(r'"[^"]*"|“[^”]*”', section.heading):
        section.heading = section.heading[1:-1]
    return section


def _are_fields(heading: Node) -> bool:
    return len(parts.fields_in(heading, field_per_line=True)) > 1


def _without_tables(tokens: Sequence[Token]) -> Iterator[Token]:
    inside = False
    for token in tokens:
        inside |= token.type == "table_open"
        if not inside:
            yield token
        inside &= token.type != "table_close"
