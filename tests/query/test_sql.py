import shutil

import duckdb
import polars as pl
import pytest

from goldcase import BuildError, ConfigError, QueryError
from goldcase_schemas.tables import OPTIONAL_TABLES, TABLES
from tests.support import rows


def test_every_table_is_there_and_equals_its_parquet(example):
    names = {name for (name,) in rows(example, "SHOW TABLES")}
    usual = TABLES.keys() - OPTIONAL_TABLES.keys()
    assert names == {
        *usual,
        "builds",
        "readiness_history",
        "runs",
        "scores",
        "grades",
        "run_metrics",
    }
    for table in usual:
        stored = pl.read_parquet(example.path / f"compiled/current/{table}.parquet")
        assert rows(example, f"FROM {table}") == stored.rows()


def test_the_database_file_stands_alone(example, tmp_path):
    copy = shutil.copy(example.path / "compiled/current/goldcase.duckdb", tmp_path / "other.duckdb")
    with duckdb.connect(copy, read_only=True, config={"enable_external_access": False}) as database:
        for view in ("readiness", "lane_readiness", "blockers", "missingness"):
            assert database.sql(f"FROM {view}").fetchall() == rows(example, f"FROM {view}")


@pytest.mark.parametrize(
    "query",
    [
        "COPY cases TO 'raw/out.csv'",
        "SELECT 1; COPY cases TO 'raw/out.csv'",
        "EXPLAIN ANALYZE COPY cases TO 'raw/out.csv'",
        "/* explain select 1 -- */ EXPLAIN ANALYZE COPY cases TO 'raw/out.csv'",
        "EXPLAIN (ANALYZE) COPY cases TO 'raw/out.csv'",
        "COPY (PIVOT readiness ON status) TO 'raw/out.csv'",
        "FROM enable_logging(storage = 'file', storage_path = 'raw/out.csv')",
        "EXPORT DATABASE 'raw/out.csv'",
        "ATTACH 'raw/out.csv' AS x",
        "CREATE TABLE t AS SELECT 1",
        "DROP VIEW cases",
        "SET enable_external_access = true",
        "",
    ],
)
def test_nothing_but_a_query_runs(example_copy, monkeypatch, query):
    monkeypatch.chdir(example_copy.path)
    with pytest.raises(QueryError):
        example_copy.sql(query)
    assert not (example_copy.path / "raw/out.csv").exists()


@pytest.mark.parametrize(
    "query",
    [
        "DESCRIBE cases;",
        "SUMMARIZE ledger",
        "EXPLAIN FROM cases",
        "PIVOT readiness ON status USING count(*) GROUP BY lane; -- done",
        "SELECT max(created_at) - min(created_at), 1 AS a, 2 AS a FROM population",
        "SELECT 'enable_logging(' -- only text",
    ],
)
def test_queries_of_every_shape_run(example, query):
    assert example.sql(query).height


def test_a_wrong_table_lists_the_right_ones(example):
    with pytest.raises(QueryError, match=r'(?s)casez.*"cases"'):
        example.sql("FROM casez")


def test_history_has_every_kept_build(example_copy):
    first, second = example_copy.status().build_id, example_copy.compile("2026-08-10").build_id
    assert rows(example_copy, "SELECT build_id, is_current FROM builds") == [
        (first, False),
        (second, True),
    ]
    assert rows(example_copy, "SELECT count(*) FROM readiness_history WHERE lane = 'ranking'") == [
        (2,)
    ]


def test_cases_by_lane_status_and_split(example):
    assert (example.cases().height, example.cases(split="all").height) == (81, 90)
    assert example.cases(lane="temporal", status="shadow")["case_id"].to_list() == ["F04", "F05"]
    assert example.cases(split="rolling").height == 6
    assert example.cases(lane="labels").is_empty()
    with pytest.raises(ConfigError, match='Did you mean "ranking"'):
        example.cases(lane="rank")


def test_before_the_first_build(bench):
    with pytest.raises(BuildError, match="no build yet"):
        bench.configure("").sql("SELECT 1")
