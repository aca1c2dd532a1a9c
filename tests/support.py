"""Small workspaces, run through the real pipeline."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from goldcase import Workspace
from tests.forked import run_forked

CHECKOUT = Path(__file__).parents[1]
SHARED = CHECKOUT.parent / "shared"
needs_shared = pytest.mark.skipif(
    not (SHARED / "real").is_dir(), reason="the real data in ../shared is not beside this checkout"
)

AUGUST = 'timezone = "UTC"\nstart = 2026-08-01\nend = 2026-08-31'
INSIDE = "2026-08-10T00:00:00Z"
TOO_EARLY = "2026-06-01T00:00:00Z"


class Bench:
    """A workspace under construction."""

    def __init__(self, root):
        self.root = root

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def configure(self, toml):
        self.write("goldcase.toml", toml)
        return Workspace(self.root)

    def export(
        self, files, settings="", window=AUGUST, columns='task_id = "id", created_at = "ts"'
    ):
        """One export source, `logs`. `files` is the text of one CSV, or content by name."""
        for name, content in (files if isinstance(files, dict) else {"a.csv": files}).items():
            self.write(f"raw/{name}", content)
        return self.configure(
            f'[window]\n{window}\n[sources.logs]\nkind = "export"\npath = "raw/*"\n'
            f"columns = {{ {columns} }}\n{settings}"
        )

    def catalog(self, content, settings="", name="cases.jsonl", window=AUGUST):
        """One catalog source, `book`. `content` is a list of cases, or the file's own."""
        self.write(f"raw/{name}", jsonl(*content) if isinstance(content, list) else content)
        return self.configure(
            f'[window]\n{window}\n[sources.book]\nkind = "catalog"\npath = "raw/{name}"\n{settings}'
        )

    def run(self, *arguments, **options):
        return goldcase("-C", self.root, *arguments, **options)


def goldcase(*arguments, env=None, **options):
    """With any `env` or option, it is a new interpreter."""
    if env is None and not options:
        return run_forked(list(map(str, arguments)), timeout=120)
    return subprocess.run(
        [sys.executable, "-m", "goldcase", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        timeout=120,
        **options,
    )


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def workbook(cells=None, *, change=None, **sheets):
    """The bytes of an XLSX file with one sheet of rows, or several by name."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, sheet_rows in (sheets or {"Sheet1": cells}).items():
        sheet = book.create_sheet(name)
        for row in sheet_rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(out := io.BytesIO())
    return out.getvalue()


def rows(workspace, query):
    return workspace.sql(query).rows()


def fates(workspace, key="row", **options):
    """Compile, and give each export record's reason, or "accepted", by `key`."""
    workspace.compile(**options)
    query = f"""
        SELECT {key}, reason FROM (
            SELECT file, row, task_id AS id, 'accepted' AS reason FROM population
            UNION ALL SELECT file, row, record_id, reason FROM rejected
            UNION ALL SELECT file, row, record_id, reason FROM skipped
        )"""
    return dict(rows(workspace, query))


def candidate(ref):
    return {"candidate_ref": ref, "retrieved_at": INSIDE}


def gold_case(case_id="c", without=(), **changes):
    """A case that gates in retrieval and ranking, until it is changed."""
    case = {
        "case_id": case_id,
        "observed_at": INSIDE,
        "input_clues": {"name": f"沈砚秋 {case_id}"},  # so that each is a family of its own
        "candidate_snapshot": [candidate("a"), candidate("b")],
        "gold_target": "a",
        "expected_action": "confirm",
        "claim_scope": "identity",
        "source_tier": "provider",
        "adjudication": {"status": "double_labeled", "owner": "team"},
        "privacy_check": {"passed": True},
    }
    return {name: value for name, value in (case | changes).items() if name not in without}


def standing(workspace, case_id="c", lane="ranking"):
    """Compile, and give a case's status and reasons in one lane."""
    workspace.compile()
    query = f"SELECT status, reasons FROM readiness WHERE case_id = '{case_id}' AND lane = '{lane}'"
    return rows(workspace, query)[0]


def copy_of_shared(name, folder):
    """Without its permissions, since the original is read-only."""
    for file in filter(Path.is_file, (SHARED / name).rglob("*")):
        copy = folder / file.relative_to(SHARED / name)
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(file, copy)
    return Workspace(folder)


def holdout_source(bench, *cases):
    """Settings that hold these cases out, and keep those of the source before them in dev."""
    bench.write("raw/held.jsonl", jsonl(*cases))
    source = '[sources.held]\nkind = "catalog"\npath = "raw/held.jsonl"'
    return f'split = "dev"\n{source}\n[split]\nholdout = 0.999\n'
