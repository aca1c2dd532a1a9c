import os
import shutil

import pytest

from goldcase import Workspace
from goldcase.core.pools.processes import collect_garbage_rarely
from tests.support import Bench

pytest.register_assert_rewrite("tests.compile.cache.support")
collect_garbage_rarely()  # as the command does
for name in ("MAKEFLAGS", "ARGS"):  # or `make test ARGS=...` would reach the Makefiles under test
    os.environ.pop(name, None)


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The example workspace, compiled. Shared between tests, so it must not be changed."""
    workspace = Workspace.init(tmp_path_factory.mktemp("example"), example=True)
    workspace.compile()
    return workspace


@pytest.fixture
def example_copy(example, bench):
    shutil.copytree(example.path, bench.root, symlinks=True, dirs_exist_ok=True)
    return Workspace(bench.root)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[only_loopback])
