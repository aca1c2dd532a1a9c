"""Two projects' archives give the counts that were made without goldcase."""

import tarfile

import pytest

from tests.compile.sources.archives import SOURCE
from tests.support import SHARED, needs_shared, rows

pytestmark = needs_shared


@pytest.mark.parametrize(
    ("name", "home", "counts"),
    [
        ("xylitol", "llmanspec", (104, 100, 15, 46, 3, 4)),
        ("openspec", "openspec", (83, 74, 29, 44, 8, 10)),
    ],
)
def test_the_stated_counts(bench, name, home, counts):
    with tarfile.open(SHARED / f"real/archives/{name}.tar.gz") as packed:
        packed.extractall(bench.root / "raw", filter="data")
    workspace = bench.configure(SOURCE.replace("raw/p", f"raw/{home}"))
    report = workspace.compile()
    query = "SELECT cases, with_gold, with_several, gold_ids, absent_ids, with_absent FROM archives"
    assert rows(workspace, query) == [counts]
    assert name != "xylitol" or report.archives[0]["most_gold"] == 11
    assert rows(workspace, "SELECT cases, shadow FROM source_readiness") == [counts[:2]]
    assert rows(workspace, "FROM corpus WHERE text ~ '(?s).*archiving change c[0-9].*'") == []
