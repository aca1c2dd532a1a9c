"""Refuse a saved API reply that says it is partial, unless its other pages are there too."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

from goldcase.core.errors import InputError
from goldcase.core.json_values import ABSENT, decode, dig
from goldcase.core.names import counted

_CURSORS = (
    "meta.cursor",  # Langfuse
    "cursors.next",  # LangSmith's older API
    "next_cursor",  # LangSmith and Phoenix
    "nextCursor",
    "next_page_token",
    "nextPageToken",
    "pagination.next_cursor",
    "links.next",  # JSON:API
)
_HAS_MORE_FLAGS = (
    "has_more",
    "hasMore",
    "pagination.has_more",
    "pagination.hasMore",
    "pageInfo.hasNextPage",
)
PAGING_KEYS = {name.partition(".")[0] for name in (*_CURSORS, *_HAS_MORE_FLAGS)} | {
    "next",
    "timed_out",
    "_shards",
    "hits.total",
}
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_TOTAL_DRIFT = 0.05  # an index that is being written to gives each page another total
_FETCH_THE_REST = (
    "Fetch the other pages too. Save them as more files of the same source, or one reply a line "
    "in this file; give `goldcase add` all of them at once."
)


@dataclass(frozen=True)
class Page:
    """Holds what one API reply says about its paging and its completeness."""

    failure: str = ""  # why the server could not answer in full
    continues: str = ""  # the key that says that another page follows
    number: int = 0  # from 1, where pages are numbered
    last_number: int = 0
    hits: int = 0
    total_hits: int = 0

    @property
    def is_marked(self) -> bool:
        return self != Page()


FilePages = tuple[str, str, Sequence[Page]]  # a file's name, its hash and its pages
SavedPage = tuple[str, Page]  # a page, and the name of its file


@dataclass(frozen=True)
class Envelope:
    """Collects the paging keys around a reply's records, while the records are read."""

    prefix: str = ""  # the path from the reply to where the reading is
    marks: dict[str, str] = field(default_factory=dict)  # as JSON text
    items: Counter[str] = field(default_factory=Counter)  # by the prefix of their list

    def under(self, key: str) -> Self:
        return self if self.prefix.count(".") > 2 else replace(self, prefix=f"{self.prefix}{key}.")

    def count_an_item(self) -> None:
        if self.prefix.count(".") <= 2:
            self.items[self.prefix] += 1

    def in_an_item(self) -> Self:
        self.count_an_item()
        return replace(self, prefix="...")

    def page(self) -> Page:
        marks = _decoded(self.marks)
        page = Page(failure=_failure(marks))
        number, last = (_count(dig(marks, f"meta.{key}")) for key in ("page", "totalPages"))
        if number and last:
            return replace(page, number=number, last_number=last)
        if "hits.total" in marks or "hits.hits." in self.items:
            return replace(page, hits=self.items["hits.hits."], total_hits=_total_hits(marks))
        flags = [name for name in _HAS_MORE_FLAGS if isinstance(dig(marks, name), bool)]
        # Some servers give a cursor with every page: then the flag, or an empty page, is the end.
        continuing = [name for name in flags if dig(marks, name)] if flags else _cursors(marks)
        return (
            replace(page, continues=continuing[0]) if continuing and (flags or self.items) else page
        )


def has_paging_keys(members: Mapping[str, str]) -> bool:
    """Return whether an object, whose values are JSON text, has a list and an API's paging keys."""
    marks = _decoded({key: text for key, text in members.items() if key in PAGING_KEYS})
    meta = marks.pop("meta", None)
    is_langfuse = isinstance(meta, dict) and members.keys() == {"data", "meta"}
    is_marked = any(
        dig(marks | {"meta": meta}, name) is not ABSENT for name in (*_CURSORS, *_HAS_MORE_FLAGS)
    )
    is_paged = is_langfuse or is_marked or {"next", "previous"} <= members.keys()
    has_list = any(text.startswith("[") for text in members.values())
    return (is_paged and has_list) or (
        "hits" in members and bool(marks.keys() & {"timed_out", "_shards"})
    )


def refuse_partial(files: Iterable[FilePages]) -> None:
    """Raise an InputError unless the files of one source have all their pages between them."""
    distinct = {sha256: (name, pages) for name, sha256, pages in files}  # a copy is no other page
    saved = [(name, page) for name, pages in distinct.values() for page in pages]
    for name, page in saved:
        if page.failure:
            fix = "Run the search again until it answers in full, and save that reply."
            raise InputError(f"{name} is a partial reply: {page.failure}", fix)
    for check in (_missing_numbered_pages, _missing_last_page, _missing_hits):
        for name, cause in check(saved):
            raise InputError(f"{name} is a partial reply: {cause}", _FETCH_THE_REST)


def _missing_numbered_pages(saved: list[SavedPage]) -> Iterator[tuple[str, str]]:
    numbered = [(name, page) for name, page in saved if 0 < page.number <= page.last_number]
    saved_count = Counter(page.number for _, page in saved)
    # Each download needs a next page of its own. The latest is the likeliest to lack it.
    needed: Counter[int] = Counter()
    for name, page in numbered:
        where = f"it is page {page.number:,} of {page.last_number:,}"
        if page.number < page.last_number:
            needed[page.number + 1] += 1
            if needed[page.number + 1] > saved_count[page.number + 1]:
                yield name, f"{where}, and page {page.number + 1:,} is missing"
        if page.number > 1 and not saved_count[page.number - 1]:
            yield name, f"{where}, and page {page.number - 1:,} is missing"


def _missing_last_page(saved: list[SavedPage]) -> Iterator[tuple[str, str]]:
    """Yield each file that says more follows, when no last page was saved.

    A page does not say which cursor fetched it, so only a missing last page can be detected.
    """
    ends = {_date_in(name) for name, page in saved if not page.continues}
    for name, page in reversed(saved):
        if page.continues and not any(not end or end >= _date_in(name) for end in ends):
            yield name, f"its {page.continues} says that more follows, and no last page is there"


def _missing_hits(saved: list[SavedPage]) -> Iterator[tuple[str, str]]:
    short = [(name, page) for name, page in saved if page.hits < page.total_hits]
    hits: Counter[int] = Counter()
    for _, page in short:
        hits[page.total_hits] += page.hits
    untotalled = sum(page.hits for _, page in saved if not page.total_hits)
    for total, name in {page.total_hits: name for name, page in short}.items():
        similar = [other for other in hits if abs(other - total) <= max(1, _TOTAL_DRIFT * total)]
        if (saved_hits := untotalled + sum(hits[other] for other in similar)) < min(similar):
            yield (
                name,
                f"by its hits.total there are at least {total:,} hits, and {saved_hits:,} saved",
            )


def _failure(marks: dict[str, Any]) -> str:
    causes = ["the search timed out (timed_out)"] if marks.get("timed_out") is True else []
    if failed := _count(dig(marks, "_shards.failed")):
        causes.append(f"{counted(failed, 'shard')} failed (_shards.failed)")
    return " and ".join(causes)


def _cursors(marks: dict[str, Any]) -> list[str]:
    cursors = [
        name for name in _CURSORS if isinstance(cursor := dig(marks, name), str | int) and cursor
    ]
    # Many files have a `next` of their own, so only an address counts.
    return cursors + ["next"] * str(marks.get("next")).startswith(("http://", "https://", "/"))


def _total_hits(marks: dict[str, Any]) -> int:
    total = marks.get("hits.total")
    if not isinstance(total, dict):
        return _count(total)
    # Elasticsearch stops counting at a limit, and says "gte" if there are more.
    return _count(total.get("value")) + (total.get("relation") == "gte")


def _decoded(marks: Mapping[str, str]) -> dict[str, Any]:
    values = {}
    for name, text in marks.items():
        with suppress(ValueError):
            values[name] = decode(text)
    return values


def _count(value: Any) -> int:
    return value if type(value) is int and value > 0 else 0


def _date_in(name: str) -> str:
    return max(_DATE.findall(name), default="")
