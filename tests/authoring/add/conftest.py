import pytest

from goldcase import Workspace


class Editor:
    """A new workspace, and a folder of downloads beside it."""

    def __init__(self, bench):
        self.bench = bench
        self.workspace = Workspace.init(bench.root / "evals", end="2026-08-31")
        self.config = self.workspace.path / "goldcase.toml"

    def file(self, name, content):
        return self.bench.write(f"downloads/{name}", content)

    def add(self, name, content, /, **options):
        """What was found in a file of one part."""
        (found,) = self.workspace.add(self.file(name, content), **options).sources
        return found

    def query(self, query):
        self.workspace.compile()
        return self.workspace.sql(query).rows()

    def raw(self):
        files = (self.workspace.path / "raw").rglob("*")
        return sorted(
            str(path.relative_to(self.workspace.path)) for path in files if path.is_file()
        )


@pytest.fixture
def desk(bench):
    return Editor(bench)
