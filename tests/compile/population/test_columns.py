import polars as pl
import pytest

from goldcase import InputError
from tests.support import INSIDE, fates, jsonl, rows


def test_only_mapped_and_kept_columns_reach_the_build(bench):
    content = f"id,ts,Source,body\na,{INSIDE},web,SECRET\nb,never,web,SECRET\nc,SECRET\n"
    workspace = bench.export(content, 'keep_columns = ["Source"]')
    workspace.compile()
    assert rows(workspace, "SELECT source, raw_source FROM population") == [("logs", "web")]
    for file in (bench.root / "compiled/current").glob("**/*.parquet"):
        assert "SECRET" not in str(pl.read_parquet(file).rows())


@pytest.mark.parametrize(
    "name", ["*", "^x.*$", 'it\'s "odd"; --', "reason", "value:x", "渠道", "a{b}"]
)
def test_a_column_name_is_only_text(bench, name):
    content = jsonl(*({"id": "a", "ts": INSIDE, name: "v", "x": "other"},) * 2)
    workspace = bench.export({"a.jsonl": content}, f"strata = ['''{name}''']")
    workspace.compile()
    assert workspace.sql("FROM population").get_column(name).to_list() == ["v"]


def test_a_key_first_seen_late_is_kept(bench):
    records = [{"id": n, "ts": INSIDE} for n in range(500)] + [{"id": "z", "ts": INSIDE, "e": "!"}]
    workspace = bench.export({"a.jsonl": jsonl(*records)}, 'keep_columns = ["e"]')
    assert workspace.compile().warnings == []
    assert rows(workspace, "SELECT task_id FROM population WHERE e = '!'") == [("z",)]


def test_canonical_names_need_no_mapping_and_others_may_be_renamed(bench):
    content = jsonl({" Task_ID": "a", "CREATED_AT": INSIDE, "meta": {"via": "web"}})
    workspace = bench.export(
        {"a.jsonl": content}, 'strata = "channel"', columns='channel = "meta.via"'
    )
    workspace.compile()
    assert rows(workspace, "SELECT task_id, channel FROM population") == [("a", "web")]


def test_sources_with_different_columns_make_one_table(bench):
    bench.write("more/b.csv", f"task_id,created_at,y,X\na,{INSIDE},2,3\n")
    other = '[sources.b]\nkind = "export"\npath = "more/b.csv"\nkeep_columns = ["y", "X"]'
    workspace = bench.export(f"id,ts,x\na,{INSIDE},1\n", f'keep_columns = ["x"]\n{other}')
    workspace.compile()
    parts = pl.read_parquet(bench.root / "compiled/current/population.parquet")
    assert parts.select("source", "x", "y").rows() == [("logs", "1", None), ("b", "3", "2")]


def test_a_column_that_no_file_has_is_an_error_and_one_that_some_lack_a_warning(bench):
    workspace = bench.export(f"id,ts,channel\na,{INSIDE},x\n", 'strata = ["chanel"]')
    with pytest.raises(InputError, match=r'no column "chanel".*strata needs\n.*"channel"'):
        workspace.compile()
    bench.write("raw/b.csv", f"id,ts,chanel\nb,{INSIDE},x\n")
    assert '"chanel" is not in "raw/a.csv"' in workspace.compile().warnings[0]


@pytest.mark.parametrize(
    "file", [{"a.csv": f"idd,ts\na,{INSIDE}\n"}, {"a.jsonl": jsonl({"idd": 1, "ts": INSIDE})}]
)
def test_a_mapped_id_column_must_exist(bench, file):
    with pytest.raises(InputError, match=r'no column "id".*\n.*Did you mean "idd"'):
        bench.export(file).compile()


@pytest.mark.parametrize("file", [{"a.csv": "id,ts\n"}, {"a.jsonl": ""}, {"a.json": "[]"}])
def test_a_file_without_records_has_its_line_in_the_ledger(bench, file):
    workspace = bench.export(file)
    assert fates(workspace) == {}
    assert rows(workspace, "SELECT read FROM ledger") == [(0,)]
    assert workspace.status().warnings[0].endswith("has no records")
