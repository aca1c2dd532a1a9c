"""Turn a provider's reply into a snapshot, and say how two snapshots differ."""

from collections import Counter
from typing import Any

from goldcase.core.canonical import canonical
from goldcase.core.cells import as_text
from goldcase.core.json_values import ABSENT, dig
from goldcase.core.names import listing, quote
from goldcase.core.results import Rows
from goldcase.model_output.failures import doubt_about, failure_in


def snapshot_of(said: Any, ref: str, retrieved_at: str) -> Rows:
    """Return a reply's candidates in their order, or raise ValueError with the cause."""
    if isinstance(said, dict):
        is_empty = said.get("status") == "empty"
        if failure := failure_in(said) or doubt_about(
            said | ({"status": None} if is_empty else {})
        ):
            raise ValueError(f"it reported {failure}")
        said = said.get("candidates", [] if is_empty else said)
    if not isinstance(said, list):
        raise ValueError(f'{quote(said, 40)} is neither a list nor {{"candidates": [...]}}')
    snapshot = []
    for item in said:
        if isinstance(item, dict) and (failure := failure_in({"error": item.get("error")})):
            raise ValueError(f"it reported {failure}")
        found = dig(item, ref) if isinstance(item, dict) else item
        if found is ABSENT or isinstance(found, dict | list) or not (as_text(found) or "").strip():
            keys = f"; it has {listing(item)}" if isinstance(item, dict) else ""
            raise ValueError(f"a candidate has no {quote(ref)}, which  ref  names{keys}")
        own = {"candidate_ref": str(as_text(found)).strip(), "retrieved_at": retrieved_at}
        snapshot.append(own | item | own if isinstance(item, dict) else own)
    for name, count in Counter(candidate["candidate_ref"] for candidate in snapshot).items():
        if count > 1:
            raise ValueError(f"{count} candidates have the {ref} {quote(name)}")
    canonical(snapshot)  # which refuses what no build could hold, such as NaN
    return snapshot


def difference(before: Rows, after: Rows) -> str | None:
    """Say what changed, or return None if nothing did but `retrieved_at`."""
    old, new = (
        {
            str(as_text(candidate["candidate_ref"])): canonical(
                candidate | {"candidate_ref": None, "retrieved_at": None}
            )
            for candidate in snapshot
        }
        for snapshot in (before, after)
    )
    refs = {
        "added": [ref for ref in new if ref not in old],
        "removed": [ref for ref in old if ref not in new],
        "changed": [ref for ref in new if ref in old and old[ref] != new[ref]],
    }
    changes = [f"{what} {listing(names, most=3)}" for what, names in refs.items() if names]
    if [ref for ref in old if ref in new] != [ref for ref in new if ref in old]:
        changes.append("reordered")
    return "; ".join(changes) or None
