import os
import signal

import pytest

from goldcase import BuildError
from goldcase.core.pools import processes
from goldcase.read import reader
from tests.compile.cache.support import cold, content
from tests.support import gold_case


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(processes, "WORKERS", 2)
    pool = processes.Processes()
    yield pool
    pool.rest()


def test_results_come_in_order_from_other_processes(pool):
    results = list(pool.map(eval, [f"({index}, __import__('os').getpid())" for index in range(20)]))
    assert [index for index, _ in results] == list(range(20))
    assert os.getpid() not in {process for _, process in results}


def test_an_error_reaches_the_caller(pool):
    with pytest.raises(ValueError, match="'x'"):
        list(pool.map(int, "1234x"))
    assert list(pool.map(int, "1234")) == [1, 2, 3, 4]


def test_a_process_that_dies_is_an_error_and_no_hang(pool):
    with pytest.raises(BuildError, match="a worker process ended with code -9"):
        list(pool.map(signal.raise_signal, [signal.SIGKILL] * 5))


def test_cases_in_batches_give_the_build_of_one_batch(bench, monkeypatch):
    cases = [gold_case(f"c{index % 11}", family=f"f{index % 4}") for index in range(12)]
    cases += [{"case_id": "bad", "observed_at": "03/04/2026"}, {}, {"case_id": "c3"}]
    cases += [{"case_id": "late", "observed_at": "03/25/2026", "catalog_ref": "c0"}]
    workspace = bench.catalog(cases, "[split]")
    expected = cold(workspace)
    monkeypatch.setattr(processes, "WORKERS", 2)
    monkeypatch.setattr(reader, "BATCH_RECORDS", 3)
    monkeypatch.setattr("goldcase.read.text.CHUNK_BYTES", 1000)
    messages = []
    assert (workspace.compile(progress=messages.append), content(workspace)) == expected
    assert sum(": row " in line for line in messages) > 4
