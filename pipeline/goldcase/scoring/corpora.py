"""Give scorers the specs that a build froze, in a folder that has nothing else."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from goldcase.core.canonical import sha256
from goldcase.core.globs import on_disk
from goldcase.lanes.base import ReadyCase
from goldcase.scoring.runners.base import Scratch
from goldcase.store.builds import Build


def corpus_sha256(build: Build, cases: Sequence[ReadyCase]) -> str | None:
    """Return the cases' corpus hash. For several archives, it is the hash of their hashes."""
    hashes = sorted(_archives(build, cases).values())
    return (
        sha256("".join(f"{digest}\n" for digest in hashes))
        if len(hashes) > 1
        else "".join(hashes) or None
    )


def with_corpora(build: Build, cases: Sequence[ReadyCase], scratch: Scratch) -> list[ReadyCase]:
    """Return the cases with the folder of a new copy of their archive's specs."""
    given = {}
    for source in _archives(build, cases):
        folder = scratch.folder("goldcase-specs-")
        specs = build.read("corpus").filter(source=source)
        for spec_id, file, text in specs["spec_id", "file", "text"].iter_rows():
            path = on_disk(folder, f"{spec_id}/{PurePosixPath(file).name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        given[source] = {"corpus": str(folder)}
    return [
        replace(case, also_given=given[case.source]) if case.source in given else case
        for case in cases
    ]


def _archives(build: Build, cases: Sequence[ReadyCase]) -> dict[str, str]:
    sources = {case.source for case in cases}
    archives = build.read("archives", ["source", "corpus_sha256"]).iter_rows()
    return {source: digest for source, digest in archives if source in sources}
