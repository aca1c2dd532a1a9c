"""The samples in an Inspect log: a .eval, which is a ZIP archive with Zstandard, or JSON."""

import json
import sys
import zlib
from collections.abc import Iterable
from typing import Any

from goldcase.core import limits
from goldcase.core.errors import RunError
from goldcase.core.results import Row
from goldcase.read.files import RawFile
from goldcase.read.reader import Record
from goldcase.scoring.calls import ADDRESS
from goldcase.scoring.saved.outputs import INVALIDATED, Output, dig

_AGAIN = "Let Inspect finish, and copy its log again."
_ATTACHED = "attachment://"


def from_json(log: Row) -> list[Output]:
    samples = log.get("samples")
    return _outputs(samples if isinstance(samples, list) else [])


def from_zip(file: RawFile) -> list[Output]:
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    try:
        with zipfile.ZipFile(file.path) as archive:
            # A sample that was retried is there twice, and the later one counts.
            members = {entry.filename: entry for entry in archive.infolist()}
            if members.keys().isdisjoint(["header.json", "_journal/start.json"]):
                fix = "Unpack it, and name the file inside."
                raise RunError(f"{file.name} is a ZIP archive, but no Inspect log", fix)
            samples = [member for name, member in members.items() if name.startswith("samples/")]
            _check_size(file, [sample.file_size for sample in samples])
            return _outputs(
                json.loads(archive.read(sample)) for sample in samples if not sample.is_dir()
            )
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, ValueError, RuntimeError):
        raise RunError(f"{file.name} is cut off or damaged", _AGAIN) from None


def _check_size(file: RawFile, sizes: list[int]) -> None:
    allowed = max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * file.path.stat().st_size)
    if sum(sizes) > allowed or max(sizes, default=0) > limits.DOCUMENT_BYTES:
        raise RunError(
            f"{file.name} unpacks to {sum(sizes) // limits.MIB:,} MiB, which is over the limit",
            "Save each sample's output as a line of JSON, with its case_id.",
        )


def _outputs(samples: Iterable[Any]) -> list[Output]:
    return [
        Output(Record(row, _values(sample)), repeat=f"epoch {dig(sample, 'epoch') or 1}")
        for row, sample in enumerate(samples, 1)
    ]


def _values(sample: Any) -> Row:
    address = {key: value for key in ADDRESS if (value := dig(sample, "metadata", key)) is not None}
    values = {"case_id": dig(sample, "id")} | address
    if dig(sample, "invalidation") is not None:
        return values | {INVALIDATED: True}
    if error := dig(sample, "error"):
        return values | {"error": dig(error, "message") or "an error"}
    if limit := dig(sample, "limit"):
        return values | {"error": f"that the sample reached its {dig(limit, 'type')} limit"}
    if error := dig(sample, "output", "error"):  # such as a provider's content filter
        return values | {"error": _unattached(sample, error) or "an error"}
    return values | {"output": _unattached(sample, _said(sample))}


def _said(sample: Any) -> Any:
    """Return the model's last reply, after the sample's messages if an agent made calls in them."""
    completion, choices = (dig(sample, "output", key) for key in ("completion", "choices"))
    if not (isinstance(choices, list) and choices and isinstance(choices[0], dict)):
        return completion
    choice, message = choices[0], choices[0].get("message")
    # A solver may have set the completion itself, and older logs have none.
    if completion and isinstance(completion, str) and isinstance(message, dict):
        choice = choice | {"message": message | {"content": completion}}
    last = {"choices": [choice]}
    messages = dig(sample, "messages")
    earlier = [one for one in messages if one != message] if isinstance(messages, list) else []
    return [*earlier, last] if any(dig(one, "tool_calls") for one in earlier) else last


def _unattached(sample: Any, said: Any) -> Any:
    """Return a value with each text that the log has moved to the sample's attachments."""
    if isinstance(said, dict):
        return {key: _unattached(sample, inner) for key, inner in said.items()}
    if isinstance(said, list):
        return [_unattached(sample, item) for item in said]
    if isinstance(said, str) and said.startswith(_ATTACHED):
        return dig(sample, "attachments", said.removeprefix(_ATTACHED))
    return said
