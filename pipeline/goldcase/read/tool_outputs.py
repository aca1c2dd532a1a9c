"""Tell the results of other eval tools from tables, by how a file begins."""

import re

from goldcase.read.files import RawFile

TREC_NUMBER = r"[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?"
OPENS_A_LOG = re.compile(r'\s*\{\s*"(evalId"|version"\s*:\s*\d+\s*,\s*"status")')
# With Q0 the start of a line is enough. Without it, the rank, score and tag must follow.
_AFTER_TOPIC = rf"(?:[Qq]0|0) \S+ \d+\b|\S+ \S+ {TREC_NUMBER} {TREC_NUMBER} \S".replace(
    " ", r"[ \t]+"
)
_LINE = re.compile(rf'^[ \t]*(?!\{{\s*")\S+[ \t]+(?:{_AFTER_TOPIC})', re.MULTILINE)
_WHOLE_LINE = re.compile(rf"\s*\S+\s+Q0\s+\S+\s+\d+[ \t]+{TREC_NUMBER}[ \t]+\S")
_OPENS_JSON = re.compile(r'\s*(\[\s*(\{|\]|$)|\{\s*"|```)')


def is_trec_run(head: str) -> bool:
    """Return whether a file that is known to hold predictions is a TREC run."""
    return not _OPENS_JSON.match(head) and bool(_LINE.search(head[:10_000]))


def is_zip(file: RawFile) -> bool:
    with file.path.open("rb") as stream:
        return stream.read(4) == b"PK\x03\x04"


def is_from_a_tool(file: RawFile) -> bool:
    """Return whether any file is surely a TREC run, an Inspect log or promptfoo's output."""
    if file.suffix == ".eval":
        return is_zip(file)
    with file.path.open("rb") as stream:
        head = stream.read(1_000).decode("utf-8-sig", errors="replace")
    return bool(_WHOLE_LINE.match(head) or OPENS_A_LOG.match(head))
