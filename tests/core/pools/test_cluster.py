import json
import socket
from contextlib import ExitStack
from pathlib import Path

import pytest

from goldcase import ConfigError, GoldcaseError, InputError
from goldcase.core.pools import cluster as cluster_module
from tests.compile.cache.support import cold, content
from tests.core.pools.support import LocalCluster
from tests.scoring.support import with_command, with_function
from tests.support import INSIDE, TOO_EARLY, gold_case, jsonl, rows

pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with ExitStack() as cleanup:
        yield LocalCluster(tmp_path_factory.mktemp("dask"), cleanup)


@pytest.fixture
def cluster(started):
    started.fill()
    return started


def test_a_compile_gives_the_local_build_though_a_worker_is_killed(bench, cluster):
    files = {
        f"{day}.csv": f"id,ts\nt{day},{INSIDE}\nshared,{INSIDE}\nold{day},{TOO_EARLY}\n"
        for day in range(12)
    }
    bench.write("bundles/t1.json", "{}")
    bench.write("cases.jsonl", jsonl(gold_case(), gold_case("d", task_id="old3")))
    settings = 'bundles.path = "bundles/{task_id}.json"\n'
    settings += '[sources.book]\nkind = "catalog"\npath = "cases.jsonl"'
    workspace = bench.export(files, settings)
    expected = cold(workspace)

    def kill_one(message):
        if message.startswith("reading raw/10.csv"):
            cluster.workers[0].kill()

    report = workspace.compile(scheduler=cluster.address, progress=kill_one)
    assert cluster.workers[0].wait(timeout=10) == -9
    assert (report, content(workspace)) == expected

    bench.write("raw/bad.csv", "id,when\na,b\n")
    with pytest.raises(InputError, match=r"raw/bad\.csv has no usable time"):
        workspace.compile(scheduler=cluster.address)
    assert content(workspace) == expected[1]


KILLS_ITS_WORKER_ONCE = """
    import os
    from pathlib import Path

    def score(case):
        with open("parents", "a") as parents:
            print(os.getppid(), file=parents)
        if case["case_id"] == "e" and Path("armed").exists():
            Path("armed").unlink()
            os.kill(os.getppid(), 9)
        import late
        print("thinking")
        if case["case_id"] == "b":
            raise KeyError("b")
        return {"action": "ask" if case["case_id"] < "d" else "search"}
"""


def test_scores_are_the_local_ones_though_a_worker_is_killed(bench, cluster):
    bench.write("late.py", "")
    workspace = with_function(bench, KILLS_ITS_WORKER_ONCE, ids="abcdef")
    here = workspace.score("s")
    bench.write("parents", "")
    bench.write("armed", "")
    there = workspace.score("s", scheduler=cluster.address)
    parents = set(map(int, (bench.root / "parents").read_text().split()))
    assert parents == {worker.pid for worker in cluster.workers}
    assert {worker.poll() for worker in cluster.workers} == {None, -9}
    assert there.metrics == here.metrics
    same = ("source_sha256", "noise_lines", "cases")
    assert [there.run[name] for name in same] == [here.run[name] for name in same]
    query = "SELECT DISTINCT * EXCLUDE (run_id, elapsed_ms) FROM scores"
    assert len(rows(workspace, query)) == 6
    assert not list(bench.root.glob("runs/.*"))


def test_the_command_line_compares_commands_there(bench, cluster):
    with_command(bench, "for case in cases: answer(case)")
    result = bench.run("compare", "s", "s", "--scheduler", cluster.address, "--format", "json")
    assert result.returncode == 0, result.stderr
    assert {row["after"] for row in json.loads(result.stdout)["metrics"]} >= {1.0}


def test_a_worker_with_other_code_or_another_disk_is_refused(cluster, tmp_path, monkeypatch):
    with cluster_module.open_cluster(cluster.address, tmp_path) as pool:
        assert list(pool.map(abs, [-1, -2])) == [1, 2]
        with monkeypatch.context() as patch:
            patch.setattr(Path, "write_bytes", lambda *_: None)
            with pytest.raises(ConfigError, match="cannot see"):
                list(pool.map(abs, [-1]))
        monkeypatch.setattr(cluster_module, "code_version", lambda: "another")
        with pytest.raises(ConfigError, match="has another goldcase"):
            list(pool.map(abs, [-1]))


def test_a_cluster_that_lost_its_workers_is_not_waited_for_for_ever(bench, cluster, monkeypatch):
    monkeypatch.setattr(cluster_module, "SECONDS_WITHOUT_WORKERS", 1)
    workspace = with_command(bench, "for case in cases: answer(case)")

    def kill_all(message):
        if message.endswith("getting ready"):
            for worker in cluster.workers:
                worker.kill()
                worker.wait()

    with pytest.raises(GoldcaseError, match=r"(?s)has had no worker.*Then add --resume"):
        workspace.score("s", scheduler=cluster.address, progress=kill_all)


def test_an_address_where_nothing_listens(bench, monkeypatch):
    monkeypatch.setattr(cluster_module, "SECONDS_TO_CONNECT", 0.2)
    workspace = bench.export(f"id,ts\na,{INSIDE}\n")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{ours.getsockname()[1]}", " "):
            with pytest.raises(ConfigError, match="--scheduler: cannot reach"):
                workspace.compile(scheduler=address)
