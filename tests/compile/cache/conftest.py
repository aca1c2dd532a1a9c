import pytest

from goldcase.core import file_hashes


@pytest.fixture
def old_files(monkeypatch):
    """No file counts as freshly written, so that stamps are trusted as they are the next night."""
    monkeypatch.setattr(file_hashes, "FRESH_NANOSECONDS", -(10**12))
