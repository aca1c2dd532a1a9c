import json

from goldcase import Workspace
from tests.support import goldcase


def test_other_folders_zones_and_locales_give_one_build(tmp_path):
    surroundings = {
        "plain": {"TZ": "UTC", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        "it's [a=1] 目录*": {
            "TZ": "America/St_Johns",
            "LC_ALL": "C.UTF-8",
            "POLARS_MAX_THREADS": "5",
            "POLARS_ENGINE_AFFINITY": "streaming",  # which a caller of the Python API may have
        },
    }
    results = []
    for folder, env in surroundings.items():
        root = Workspace.init(tmp_path / folder, example=True).path
        (root / "raw/exports/dashboard-2026-08-16.csv").rename(
            root / "raw/exports/看板-2026-08-16.csv"
        )
        screen = goldcase("-C", root, "compile", env=env)
        assert screen.returncode == 0, screen.stderr
        assert goldcase("-C", root, "verify", env=env).returncode == 0
        manifest = json.loads((root / "compiled/current/manifest.json").read_bytes())
        del manifest["compiled"]["goldcase.duckdb"]
        days = goldcase("-C", root, "sql", "SELECT created_at::DATE FROM population", env=env)
        assert days.returncode == 0, days.stderr
        results.append(
            (screen.stdout, manifest, days.stdout, (root / "reports/readiness.md").read_bytes())
        )
    assert results[0] == results[1]


def test_the_id_follows_what_shapes_the_tables_and_nothing_else(example_copy):
    first = example_copy.status().build_id
    config = example_copy.path / "goldcase.toml"
    config.write_text(config.read_text().replace("= 51", "= 52") + "# a comment\n")
    assert example_copy.compile(as_of="2026-08-16").build_id == first

    seen = {first, example_copy.compile(as_of="2026-08-15").build_id}
    max((example_copy.path / "raw/bundles").iterdir()).write_text("{}")
    seen.add(example_copy.compile().build_id)
    config.write_text(config.read_text() + "[gold]\nmin_labellers = 1\n")
    seen.add(example_copy.compile().build_id)
    assert len(seen) == 4
