"""Keep tags in compiled/tags.json, and find a build by its tag or its id."""

import json
import re
from pathlib import Path

from goldcase.core.disk import write_whole
from goldcase.core.errors import BuildError, ConfigError
from goldcase.core.names import listing, quote, suggest
from goldcase.core.progress import silent
from goldcase.store.builds import Build, current_build, kept_builds
from goldcase.store.staging import staging_folder

_TAGS = "compiled/tags.json"
_ID_PREFIX = re.compile("[0-9a-f]{4,16}")
_SEE_BUILDS = 'See them with  goldcase sql "FROM builds"'


def read_tags(root: Path) -> dict[str, str]:
    """Return the build id of each tag."""
    try:
        tags = json.loads((root / _TAGS).read_bytes())
        return {name: str(build_id) for name, build_id in tags.items()}
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, AttributeError):
        raise BuildError(f"{_TAGS} is damaged", "Restore it, or delete it and tag again.") from None


def find_build(root: Path, name: str | None) -> Build:
    if build := named_build(root, "current" if name is None else name):
        return build
    fix = suggest(str(name), ["current", "previous", *read_tags(root)])
    raise BuildError(f"there is no build or tag {quote(name)}", f"{fix} {_SEE_BUILDS}")


def named_build(root: Path, name: str) -> Build | None:
    """Return the build that `name` means: `current`, `previous`, a tag, or an id's prefix."""
    if name == "current":
        return current_build(root)
    kept = {build.manifest.build_id: build for build in kept_builds(root)}
    if name == "previous":
        kept.pop(current_build(root).manifest.build_id, None)
        if not kept:
            raise BuildError("there is no build before this one", "Name a git revision instead.")
        return list(kept.values())[-1].held()
    if build_id := read_tags(root).get(name):
        if build_id not in kept:
            cause = f"the tag {quote(name)} names the build {build_id}, which is gone or damaged"
            raise BuildError(cause, "Compile the files that it was made from, or delete the tag.")
        return kept[build_id].held()
    matches = [
        kept_id for kept_id in kept if _ID_PREFIX.fullmatch(name) and kept_id.startswith(name)
    ]
    if len(matches) > 1:
        raise BuildError(f"{quote(name)} is the start of {listing(matches, most=3)}", _SEE_BUILDS)
    return kept[matches[0]].held() if matches else None


def set_tag(root: Path, name: str, build: str | None, force: bool) -> str:
    is_taken = name in ("current", "previous") or re.fullmatch("[0-9a-f]{16}", name)
    if is_taken or not re.fullmatch(r"\w[\w.+/-]{0,99}", name):
        fix = "Use letters, digits and . + / -, but not current, previous or a build's id."
        raise ConfigError(f"{quote(name)} cannot be a tag", fix)
    find_build(root, build)  # so that a workspace with no build gets no folder for them
    with staging_folder(root, silent):  # or a compile could remove the build meanwhile
        tags, build_id = read_tags(root), find_build(root, build).manifest.build_id
        if tags.get(name, build_id) != build_id and not force:
            cause = f"the tag {quote(name)} names the build {tags[name]} already"
            raise ConfigError(cause, "Add --force to move it.")
        _write(root, tags | {name: build_id})
    return build_id


def delete_tag(root: Path, name: str) -> None:
    if name not in read_tags(root):
        raise ConfigError(f"there is no tag {quote(name)}", suggest(name, read_tags(root)))
    with staging_folder(root, silent):
        _write(root, {tag: build_id for tag, build_id in read_tags(root).items() if tag != name})


def _write(root: Path, tags: dict[str, str]) -> None:
    text = json.dumps(tags, ensure_ascii=False, indent=2, sort_keys=True)
    try:
        write_whole(root / _TAGS, f"{text}\n".encode())
    except OSError as error:
        raise BuildError(f"cannot write {_TAGS}: {error.strerror}", "Make it writable.") from None
