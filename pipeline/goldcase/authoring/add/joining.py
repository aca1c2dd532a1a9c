"""Find the source that a new file belongs to, if there is one already."""

import re
from collections.abc import Callable

from goldcase.authoring.add.dry_run import DryRun
from goldcase.authoring.add.encoding_guess import EncodingGuess
from goldcase.authoring.add.file_survey import FileSurvey
from goldcase.authoring.add.options import AddOptions
from goldcase.authoring.add.placement import Placement
from goldcase.core.errors import InputError
from goldcase.read.files import RawFile
from goldcase.read.json.reader import is_a_reply

Attempt = Callable[[RawFile, str], DryRun]  # reads a file as the source of that name would


def source_to_join(
    survey: FileSurvey,
    kind: str,
    place: str,
    kin: str,
    request: AddOptions,
    placement: Placement,
    attempt: Attempt,
    guess: EncodingGuess | None,
) -> tuple[str, DryRun] | None:
    """Return the source that was named, or that reads this place or earlier downloads."""
    if request.describes_the_file:
        return None
    readers, sign = placement.readers_of(place), survey.file.config.tool.sign_name
    # A tool may give one name to the downloads of all its queries, and so one glob.
    is_named_by_tool = bool(sign and re.search(sign, survey.file.path.name))
    has_kin = kind == "export" or is_a_reply(survey.reader)
    names = [request.name] if request.name else [*readers, *([kin] if has_kin else [])]
    for name in names:
        source = placement.sources.get(name)
        if not source or source.kind != kind or set(readers) - {name}:
            continue
        if guess and source.encoding and not guess.agrees_with(source.encoding):
            continue
        files = placement.files_of(name)
        is_in_doubt = files and name != request.name and (is_named_by_tool or name not in readers)
        try:
            if is_in_doubt and not survey.has_the_columns_of(files[-1]):
                continue
            dry_run = attempt(survey.file, name)
        except InputError:
            continue
        refuse_overlaps(survey.file, dry_run, files, attempt)
        return name, dry_run
    return None


def refuse_overlaps(file: RawFile, own: DryRun, files: list[RawFile], attempt: Attempt) -> None:
    """Raise InputError if an export without ids covers the same time as another of `files`."""
    for other in [] if own.has_ids else files:
        _refuse_overlap(file, own, other, attempt(other, other.source))


def _refuse_overlap(file: RawFile, own: DryRun, other: RawFile, others: DryRun) -> None:
    if own.span and others.span and own.span[0] <= others.span[1] and others.span[0] <= own.span[1]:
        raise InputError(
            f"{file.name} and {other.name} overlap in time, and without ids their rows would "
            "count twice",
            f"Set  sources.{other.source}.columns.task_id  to a template such as "
            '"{host}/{time}". If they are of different things, give this one a --name.',
        )
