"""Recompute every hash of a build, and say what no longer matches."""

from collections.abc import Iterator
from pathlib import Path

from goldcase.core import canonical
from goldcase.core.errors import BuildError
from goldcase.core.file_hashes import sha256_of
from goldcase.core.globs import on_disk
from goldcase.core.progress import Progress
from goldcase.core.results import Verification
from goldcase.read.bundle_files import BundleFiles
from goldcase.store.audit import audit
from goldcase.store.builds import Build
from goldcase.store.lock import pseudonym_key_of
from goldcase.store.manifest import Manifest
from goldcase.store.staged_build import bundles_sha256, hash_files


def verify(root: Path, build: Build, progress: Progress) -> Verification:
    try:
        manifest = build.manifest
    except BuildError as error:
        return Verification(
            build.folder.name, False, [{"check": "manifest", "detail": error.args[0]}]
        )
    checks = {
        "manifest": _manifest(build),
        "raw files": _raw_files(root, manifest),
        "bundles": _bundles(root, build),
        "compiled files": _compiled_files(build),
        "schemas, window and ledger": audit(build),
        "case hashes": _case_hashes(build),
    }
    differences = []
    for check, details in checks.items():
        progress(f"verifying {check}")
        differences += [{"check": check, "detail": detail} for detail in _to_the_end(details)]
    return Verification(manifest.build_id, not differences, differences)


def _to_the_end(details: Iterator[str]) -> Iterator[str]:
    """Yield the differences, and one more if a table is too damaged to check."""
    try:
        yield from details
    except BuildError as error:
        yield error.args[0]


def _manifest(build: Build) -> Iterator[str]:
    manifest = build.manifest
    if manifest.id != manifest.build_id:
        yield "manifest.json was edited: its window and hashes do not give its build_id"
    if bundles_sha256(build.read("bundles")) != manifest.bundles_sha256:
        yield "bundles.parquet is not the list of bundles that manifest.json records"


def _raw_files(root: Path, manifest: Manifest) -> Iterator[str]:
    for name, recorded in manifest.raw.items():
        try:
            if sha256_of(on_disk(root, name)) != recorded:
                yield f"{name} has changed since the build"
        except OSError as error:
            yield f"{name} cannot be read: {error.strerror}"


def _bundles(root: Path, build: Build) -> Iterator[str]:
    files = BundleFiles(root, pseudonym_key_of(root, build))
    for _, name, status, recorded in build.read("bundles").iter_rows():
        now, sha256 = files.classify(name)
        if sha256 != recorded:
            yield f"{name} has changed since the build, when it was {status}" + (
                "" if sha256 else f"; it is {now}"
            )


def _compiled_files(build: Build) -> Iterator[str]:
    recorded, found = build.manifest.compiled, hash_files(build.folder)
    for name in sorted(recorded.keys() | found.keys()):
        if name not in found:
            yield f"{name} is missing"
        elif name not in recorded:
            yield f"{name} is not part of the build"
        elif found[name] != recorded[name]:
            yield f"{name} does not have the hash in manifest.json"


def _case_hashes(build: Build) -> Iterator[str]:
    for case in build.read("cases").iter_rows(named=True):
        snapshot = case.get("candidate_snapshot")
        computed = {
            "snapshot_sha256": snapshot and canonical.sha256(snapshot),
            "input_sha256": case.get("input_sha256") and canonical.input_sha256(case),
            "case_sha256": case.get("case_sha256") and canonical.case_sha256(case),
        }
        for name, value in computed.items():
            if case.get(name) != value:
                yield f"case {case.get('case_id')}: its fields do not give its {name}"
