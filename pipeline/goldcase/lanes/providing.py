"""The form of a provider's answer. It stands in for a case's lane while `freeze` asks."""

from goldcase.lanes.declared import DeclaredLane


class Providing(DeclaredLane):
    """A provider answers with a list of candidates, bare or under `candidates`."""

    keys: tuple[str, ...] = ("candidates",)
