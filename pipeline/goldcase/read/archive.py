"""List a spec archive's files, in changes/archive/CHANGE/ and specs/SPEC/, and parse proposals."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PurePosixPath

from markdown_it import MarkdownIt

from goldcase.core.config.source import SourceConfig
from goldcase.core.errors import InputError
from goldcase.core.globs import on_disk, portable, walk
from goldcase.core.names import fold, quote, suggest
from goldcase.read.files import RawFile

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?:.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_WIDE_SPACE = re.compile(r"^(#{1,6})[\xa0\u3000]", re.MULTILINE)  # as pasted from a web page
_TITLE_LABEL = re.compile(
    r"^(?:change proposal|change|proposal)\s*[:：]\s*|^proposal$", re.IGNORECASE
)
# In order of preference.
_WHY_HEADINGS = ("why", "为什么", "problem", "问题", "motivation", "动机", "summary", "背景")
_MARKDOWN = MarkdownIt()

ARCHIVE_FOLDERS = _CHANGES, _SPECS = "changes/archive", "specs"
_SPEC_FILE = re.compile(r"spec\.\w+", re.IGNORECASE)


@dataclass(frozen=True)
class Proposal:
    title: str
    why: str
    body: str


def parse_proposal(text: str) -> Proposal:
    body = _COMMENT.sub("", _FRONT_MATTER.sub("", text))
    body = _WIDE_SPACE.sub(r"\1 ", body)
    lines = body.split("\n")
    headings = [
        (int(opening.tag[1]), inline.content.strip(), opening.map[0], opening.map[1])
        for opening, inline in pairwise(_MARKDOWN.parse(body))
        if opening.type == "heading_open" and opening.map and not opening.level
    ]
    opens_with_h1 = bool(headings) and headings[0][0] == 1
    has_title = opens_with_h1 and _bare_heading(headings[0][1]) not in _WHY_HEADINGS
    title = _TITLE_LABEL.sub("", headings[0][1]) if has_title else ""
    sections = headings[has_title:]
    for word in _WHY_HEADINGS:
        for index, (level, name, _, start) in enumerate(sections):
            if re.match(rf"{word}(?![a-z])", _bare_heading(name)):
                ends = (first for other, _, first, _ in sections[index + 1 :] if other <= level)
                if why := "\n".join(lines[start : next(ends, None)]).strip():
                    return Proposal(title, why, body)
    return Proposal(title, "", body)


def _bare_heading(heading: str) -> str:
    """Return a heading in lower case, without its number, emphasis or emoji."""
    return re.sub(r"^[\W\d_]+|[\W_]+$", "", fold(heading))


@dataclass(frozen=True)
class Change:
    name: str
    file: RawFile  # its proposal or, if it has none, the file that stands for it in the ledger
    has_proposal: bool
    deltas: dict[str, list[RawFile]]  # by spec


@dataclass(frozen=True)
class ArchiveLayout:
    changes: list[Change]
    specs: list[tuple[str, RawFile]]
    strays: list[RawFile]  # files outside the folders of all changes and specs

    @classmethod
    def of(cls, home: str, files: Sequence[RawFile]) -> "ArchiveLayout":
        by_change: dict[str, dict[PurePosixPath, RawFile]] = defaultdict(dict)
        strays = []
        for path, file in _files_under(f"{home}/{_CHANGES}", files).items():
            if len(path.parts) > 1:
                by_change[path.parts[0]][PurePosixPath(*path.parts[1:])] = file
            else:
                strays.append(file)
        specs = _files_under(f"{home}/{_SPECS}", files).items()
        folders = {path.parent for path, _ in specs if _is_spec(path)}
        strays += (file for path, file in specs if folders.isdisjoint(path.parents))
        return cls(
            [_change(name, paths) for name, paths in by_change.items()],
            [(str(path.parent), file) for path, file in specs if _is_spec(path)],
            [file for file in strays if file.path.stem.lower() != "readme"],
        )

    @property
    def files(self) -> list[RawFile]:
        """Return the files that affect a case, the corpus or a warning."""
        deltas = (
            file for change in self.changes for spec in change.deltas.values() for file in spec
        )
        proposals = (change.file for change in self.changes)
        every = (*proposals, *deltas, *(file for _, file in self.specs))
        return list({file.name: file for file in (*every, *self.strays)}.values())


def find_archive(root: Path, source: str, config: SourceConfig) -> list[RawFile]:
    (home,) = config.path
    if config.optional and not on_disk(root, home).exists():
        return []
    if not on_disk(root, home).exists():
        path = PurePosixPath(home)
        siblings = (
            str(path.parent / portable(entry.name))
            for entry in on_disk(root, home).parent.glob("*")
        )
        raise InputError(
            f"sources.{source}.path: there is no folder {quote(home, 200)}",
            suggest(home, sorted(siblings)) or "Copy or link the archive there.",
        )
    for folder in (_CHANGES, _SPECS):
        if not on_disk(root, f"{home}/{folder}").is_dir():
            raise InputError(
                f"sources.{source}.path: {quote(home, 200)} has no folder {folder}",
                _suggest_folder(root, home)
                or f"Name the folder that holds {_CHANGES} and {_SPECS}.",
            )
    unpinned = config.model_copy(update={"sha256": None})  # the pin is of the corpus
    names = (name for folder in (_CHANGES, _SPECS) for name in walk(root, f"{home}/{folder}"))
    files = [RawFile(on_disk(root, name), name, source, unpinned) for name in sorted(names)]
    return ArchiveLayout.of(home, files).files


def _suggest_folder(root: Path, home: str) -> str | None:
    path = PurePosixPath(home)
    inner = (path / portable(entry.name) for entry in sorted(on_disk(root, home).glob("*")))
    for other in (*path.parents[:-1], *inner):
        if all(on_disk(root, f"{other}/{folder}").is_dir() for folder in (_CHANGES, _SPECS)):
            return f"Did you mean {quote(other, 200)}?"
    return None


def _files_under(folder: str, files: Sequence[RawFile]) -> dict[PurePosixPath, RawFile]:
    paths = ((PurePosixPath(file.name), file) for file in files)
    return {path.relative_to(folder): file for path, file in paths if path.is_relative_to(folder)}


def _is_spec(path: PurePosixPath) -> bool:
    return len(path.parts) > 1 and bool(_SPEC_FILE.fullmatch(path.name))


def _change(name: str, files: dict[PurePosixPath, RawFile]) -> Change:
    proposal = next((files[path] for path in files if str(path).lower() == "proposal.md"), None)
    inside = {key.relative_to(_SPECS): files[key] for key in files if key.is_relative_to(_SPECS)}
    with_a_spec = {path.parent for path in inside if _is_spec(path)}
    deltas = defaultdict(list)
    for path, file in inside.items():
        if len(path.parts) > 1:
            spec = next((folder for folder in path.parents if folder in with_a_spec), path.parts[0])
            deltas[str(spec)].append(file)
    return Change(name, proposal or next(iter(files.values())), bool(proposal), dict(deltas))
