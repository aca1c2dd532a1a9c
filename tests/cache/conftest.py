import pytest

from goldcase.read import hashing


@pytest.fixture
def old_files(monkeypatch):
    """No file counts as freshly written, so that stamps are trusted as they are the next night."""
    monkeypatch.setattr(hashing, "FRESH_NANOSECONDS", -(10**12))
