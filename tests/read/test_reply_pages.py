"""A saved reply that says it is partial is refused, unless its other pages are there."""

import json
from itertools import count

import pytest

from goldcase import InputError
from goldcase.read.json.pagination import refuse_partial
from tests.read.support import reader, table
from tests.support import INSIDE, jsonl

IDS = count()


def rows(number=1):
    return [{"id": f"r{next(IDS)}", "created_at": INSIDE} for _ in range(number)]


def numbered(page, last):
    return {"data": rows(), "meta": {"page": page, "limit": 1, "totalPages": last}}


def search(hits, total, **more):
    return {"timed_out": False, "hits": {"total": total, "hits": rows(hits)}} | more


def langfuse(cursor=None):
    return {"data": rows(), "meta": {"cursor": cursor} if cursor else {}}


def check(bench, files):
    read = []
    for name, content in files.items():
        settings = {"preset": "kibana"} if '"hits"' in content else {}
        opened = reader(bench, name, content, **settings)
        table(opened, "id")
        read.append((name, content, opened.pages))
    refuse_partial(read)
    return sum(len(pages) for _, _, pages in read)


def saved(replies, way):
    if way == "lines":
        return {"a.jsonl": jsonl(*replies)}
    return {f"p{n}.json": json.dumps(reply, indent=1) for n, reply in enumerate(replies)}


WHOLE = [
    [numbered(1, 1)],
    [numbered(2, 2), numbered(1, 2)],
    [numbered(1, 2), numbered(2, 3), numbered(3, 3)],
    [{"data": [], "meta": {"page": 1, "totalPages": 0}}],
    [langfuse()],
    [langfuse("c1"), langfuse("c2"), langfuse()],
    [{"items": rows(), "next_cursor": None}],
    [{"data": [], "next_cursor": None}, {"data": rows(), "next_cursor": "c"}],
    [{"runs": rows(), "cursors": {"next": None, "prev": "c"}}],
    [{"data": rows(), "has_more": False, "next_cursor": "c"}],
    [{"data": [rows()[0] | {"has_more": True, "timed_out": True}], "meta": {}}],
    [search(2, {"value": 2, "relation": "eq"}, _shards={"failed": 0, "skipped": 1})],
    [search(2, 3), search(1, 3), search(0, 3)],
    [{"results": rows(), "next": None, "previous": "https://example.com/?page=1"}],
    [{"data": rows(), "next": "review these by Friday"}],
    [{"data": rows(), "pagination": {"has_more": False}}],
]
PARTIAL = [
    ([numbered(1, 900)], "page 1 of 900, and page 2 is missing"),
    ([numbered(1, 3), numbered(3, 3)], "page 2 is missing"),
    ([numbered(2, 2)], "page 1 is missing"),
    ([numbered(1, 2), numbered(2, 2), numbered(1, 2)], "page 2 is missing"),
    ([langfuse("c1"), langfuse("c2")], "meta.cursor"),
    ([{"next_cursor": "c", "items": rows()}], "next_cursor"),
    ([{"runs": rows(), "cursors": {"next": "c"}}], "cursors.next"),
    ([{"data": rows(), "has_more": True}], "has_more"),
    ([{"data": rows(), "pagination": {"has_more": True}}], "pagination.has_more"),
    ([{"data": rows(), "pageInfo": {"hasNextPage": True}}], "pageInfo.hasNextPage"),
    ([{"data": rows(), "links": {"next": "/runs?page=2"}}], "links.next"),
    ([{"results": rows(), "next": "https://example.com/?page=2", "previous": None}], "its next"),
    ([search(1, 1, timed_out=True), search(1, 1)], "timed_out"),
    ([search(1, 1, _shards={"failed": 2})], "2 shards failed"),
    ([search(2, 5), search(2, 5), search(9, 9)], "at least 5 hits, and 4 saved"),
    ([search(2, {"value": 2, "relation": "gte"})], "at least 3 hits"),
]


@pytest.mark.parametrize("way", ["files", "lines"])
@pytest.mark.parametrize("replies", WHOLE)
def test_a_whole_reply_is_read(bench, replies, way):
    assert check(bench, saved(replies, way)) == len(replies)


@pytest.mark.parametrize("way", ["files", "lines"])
@pytest.mark.parametrize(("replies", "cause"), PARTIAL)
def test_a_partial_reply_is_refused(bench, replies, cause, way):
    with pytest.raises(InputError, match=f"is a partial reply: .*{cause}"):
        check(bench, saved(replies, way))


def test_yesterdays_last_page_does_not_end_todays_reply(bench):
    files = {"2026-08-15.json": langfuse(), "2026-08-16.json": langfuse("c")}
    with pytest.raises(InputError, match=r"2026-08-16\.json is a partial reply"):
        check(bench, {name: json.dumps(reply) for name, reply in files.items()})


@pytest.mark.parametrize("kind", ["export", "catalog"])
def test_add_and_compile_want_every_page(bench, kind):
    workspace = bench.configure('[window]\ntimezone = "UTC"\ndays = 30\nend = 2026-08-16')
    pages = {"first.json": numbered(1, 2), "second.json": numbered(2, 2)}
    first, second = (bench.write(name, json.dumps(reply)) for name, reply in pages.items())
    with pytest.raises(InputError, match="page 2 is missing"):
        workspace.add(first, kind=kind)
    assert not list(bench.root.glob("raw/**/*.json"))
    added = workspace.add(second, first, kind=kind).sources
    assert [source["action"] for source in added] == ["added", "joined"]
    workspace.compile()
    (bench.root / added[0]["file"]).write_text("[]")
    with pytest.raises(InputError, match="page 2 is missing"):
        workspace.compile()
