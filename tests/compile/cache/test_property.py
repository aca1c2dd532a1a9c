"""After any history of edits, a compile gives what a cold one does."""

import json
import os
import random

import pytest

from goldcase import Workspace
from tests.compile.cache.support import assert_equals_cold
from tests.support import gold_case, jsonl

CONFIG = """
[window]
timezone = "{zone}"
days = 20
end = 2026-08-31
[sources.logs]
kind = "export"
path = "raw/logs-*.csv"
columns = {{ task_id = "id", created_at = "ts" }}
keep_columns = {kept}
bundles = {{ path = "raw/bundles/{{task_id}}.json", requires = {requires} }}
[sources.book]
kind = "catalog"
path = "raw/cases.jsonl"
[sources.fixes]
kind = "overlay"
path = "raw/fixes.jsonl"
[privacy]
forbidden_keys = {forbidden}
"""
SETTINGS = {
    "zone": ["UTC", "Asia/Shanghai"],
    "kept": ['["note"]', "[]"],
    "requires": ["[]", '["steps"]'],
    "forbidden": ["[]", '["note"]'],
}
BUNDLES = ['{"steps":1}', '{"other":1}', '{"steps":1,']  # of one size
NOTES = ["a", "a@tern.io"]
TASKS = 8


class History:
    def __init__(self, bench, draw):
        self.bench, self.draw, self.as_of = bench, draw, None
        self.settings = {name: options[0] for name, options in SETTINGS.items()}
        bench.configure(CONFIG.format(**self.settings))
        for step in (self.export, self.export, self.catalog, self.overlay, self.bundles):
            step()

    def export(self):
        pick = self.draw.randrange
        rows = (
            f"t{pick(TASKS)},2026-08-{pick(5, 31):02} 20:00,{self.draw.choice(NOTES)}\n"
            for _ in range(5)
        )
        self.bench.write(f"raw/logs-2026-08-{pick(27, 31)}.csv", "id,ts,note\n" + "".join(rows))

    def remove_export(self):
        for path in self._exports()[1:2]:
            path.unlink()

    def same_size_edit(self):
        path = self.draw.choice(self._exports())
        text = path.read_text()
        at = text.index("\nt") + 2
        self._stealthily(path, f"{text[:at]}{(int(text[at]) + 1) % TASKS}{text[at + 1 :]}")

    def bundles(self):
        for task in self.draw.sample(range(TASKS), 5):
            path = self.bench.root / f"raw/bundles/t{task}.json"
            if not path.exists():
                self.bench.write(path, self.draw.choice(BUNDLES))
            elif self.draw.random() < 0.3:
                path.unlink()
            else:
                self._stealthily(path, self.draw.choice(BUNDLES))

    def catalog(self):
        cases = (
            gold_case(f"c{at}", task_id=f"t{self.draw.randrange(TASKS)}", note="n")
            for at in range(3)
        )
        self._stealthily(self.bench.root / "raw/cases.jsonl", jsonl(*cases))

    def overlay(self):
        fix = {"case_id": f"c{self.draw.randrange(3)}", "gold_target": self.draw.choice("abz")}
        self._stealthily(self.bench.root / "raw/fixes.jsonl", json.dumps(fix))

    def setting(self):
        name = self.draw.choice(list(SETTINGS))
        self.settings[name] = next(at for at in SETTINGS[name] if at != self.settings[name])
        self.bench.configure(CONFIG.format(**self.settings))

    def window(self):
        self.as_of = f"2026-08-{self.draw.randrange(15, 31)}"

    def nothing(self):
        pass

    def _exports(self):
        return sorted(self.bench.root.glob("raw/logs-*"))

    def _stealthily(self, path, text):
        """In place, and with its modification time put back."""
        before = path.stat() if path.exists() else None
        self.bench.write(path, text)
        if before:
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


STEPS = "export remove_export same_size_edit bundles catalog overlay setting window nothing".split()


@pytest.mark.parametrize("seed", range(int(os.environ.get("GOLDCASE_TEST_SEEDS", "2"))))
def test_an_incremental_build_equals_a_cold_one(bench, seed, request):
    if seed % 2:
        request.getfixturevalue("old_files")
    draw = random.Random(seed)
    history, workspace = History(bench, draw), Workspace(bench.root)
    workspace.compile()
    for step in draw.sample(STEPS, len(STEPS)):
        getattr(history, step)()
        assert_equals_cold(workspace, history.as_of)
