"""Decide which sections and tables of a Markdown file hold records, and which are notes."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from goldcase.core.names import LIKELY_TYPO, fold, listing, nearest
from goldcase.read.markdown.sections import LABEL, Outline, Section
from goldcase.read.markdown.tables import MarkdownTable
from goldcase.read.reader import Reader
from goldcase.read.totals import field_columns
from goldcase_schemas.fields import INPUT_FIELDS

_NUMBERED_ID = re.compile(r"(\D+)[0-9]+")

_LIKE_AN_ID = re.compile(r'"?(?:[!-~]+|\S*[0-9]\S*)')


def may_hold_records(
    reader: Reader, table: MarkdownTable, usual_names: Collection[str], ids: Collection[str]
) -> bool:
    """Return whether a table without the id column resembles the records that were read.

    `usual_names` are those records' folded column names, and `ids` are their ids.
    """
    shared = set(map(fold, table.header)).intersection(usual_names)
    series = set(map(_id_prefix, ids)) - {None}
    cells = (cell for row in (table.header, *table.rows.values()) for cell in row)
    return (
        len(shared) > 1
        or bool(field_columns(reader.file.config, table.header, INPUT_FIELDS))
        or any(_resembles_a_key(name, reader.key_columns) for name in table.header)
        or any(_id_prefix(cell) in series and cell not in ids for cell in cells)
    )


def _resembles_a_key(name: str, keys: Collection[str]) -> bool:
    words = _words(name)
    has_key = any(f" {_words(key)} " in f" {words} " for key in keys)
    return has_key or words == "id" or nearest(name, keys, LIKELY_TYPO) is not None


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", fold(name)).strip()


def _id_prefix(text: str) -> str | None:
    """Return what ids such as TC-01 and TC-02 have in common."""
    match = _NUMBERED_ID.fullmatch(text)
    return match[1] if match else None


def record_sections(
    reader: Reader, outline: Outline, tables: Sequence[MarkdownTable]
) -> list[Section]:
    """Return the sections that are records, and warn of skipped ones that might be records too."""
    sections = outline.sections()
    if not tables and outline.is_plain_list(sections):
        return outline.bullets
    filled = [section for section in sections if section.fields or section.fault or section.is_item]
    keyed = [table for table in tables if reader.has_key_column(table.header)]
    named = [section for section in filled if _has_own_id(reader, section, bool(keyed))]
    if keyed:
        chosen = named
    elif named:
        chosen = _sections_like(reader, named, filled)
    else:
        chosen = _sections_sharing_keys(filled, is_needed=not tables)
    chosen = _with_labelled_peers(chosen, sections)

    usual = {fold(name) for table in keyed for name in table.header}
    usual |= {key for section in chosen for key in section.keys}
    read, levels = set(map(id, chosen)), {section.level for section in chosen}
    if skipped := [
        section.row
        for section in sections
        if id(section) not in read
        and (
            section.keys & usual
            or (
                section.level in levels and (section.fields or _is_between_records(section, chosen))
            )
        )
    ]:
        reader.left_out |= dict.fromkeys(skipped, ("note", "it is a section with no id"))
        reader.warn(
            f"{reader.file.places(skipped)}: this section was taken for a note, not a record. To "
            "make it one, give it an id and fields as the others have, such as "
            + listing(sorted(usual), most=3)
        )
    return chosen


def _has_own_id(reader: Reader, section: Section, is_beside_tables: bool) -> bool:
    ids = [field.value for field in section.fields if reader.has_key_column([field.key])]
    # A legend of a table's columns has the same keys, with a sentence after each.
    return any(not is_beside_tables or _LIKE_AN_ID.fullmatch(value) for value in ids)


def _sections_like(reader: Reader, named: list[Section], sections: list[Section]) -> list[Section]:
    usual = {key for section in named for key in section.keys}
    levels = {section.level for section in named}
    return [
        section
        for section in sections
        if reader.has_key_column(section.keys)
        or 2 * len(section.keys & usual) >= max(len(section.keys), 1)
        or (section.level in levels and (section.fault or section.is_item))
    ]


def _sections_sharing_keys(sections: list[Section], is_needed: bool) -> list[Section]:
    """Return the sections that share a key, which are the records of a file without ids."""
    uses = Counter(key for section in sections for key in section.keys)
    deepest = max((section.level for section in sections), default=0)
    # The title of the page is no case, whatever is noted under it.
    candidates = [section for section in sections if section.level > 1 or section.level == deepest]
    sharing = {
        id(section): section.level
        for section in candidates
        if any(uses[key] > 1 for key in section.keys)
    }
    if not sharing:
        return candidates if is_needed else []
    levels = set(sharing.values())
    return [
        section
        for section in candidates
        if id(section) in sharing
        or (section.level in levels and (section.fault or section.is_item))
    ]


def _with_labelled_peers(chosen: list[Section], sections: list[Section]) -> list[Section]:
    """Return `chosen` plus the sections whose headings are numbered in the same series.

    Between the cases TC-01 and TC-03, TC-02 is a case too, even if it has only prose so far.
    """

    def series(section: Section) -> tuple[int, str] | None:
        label = LABEL.fullmatch(section.heading)
        return label and (section.level, re.sub("[0-9].*", "", label["id"]))

    read = set(map(id, chosen))
    known = {series(section) for section in chosen if section.is_titled} - {None}
    return [section for section in sections if id(section) in read or series(section) in known]


def _is_between_records(section: Section, chosen: list[Section]) -> bool:
    return chosen[0].row < section.row < chosen[-1].row
