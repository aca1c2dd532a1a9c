import json
import os

import pytest

from goldcase import InputError
from goldcase.core import limits
from goldcase.read import bundle_files
from goldcase.read.bundle_files import BundleFiles
from tests.support import INSIDE, TOO_EARLY, jsonl, rows

GOOD = '{"messages": [], "n": -1.5e3, "ok": true, "s": "秋\\u79cb", "z": null}'
BUNDLES = '[sources.logs.bundles]\npath = "b/{task_id}.json"\nrequires = ["messages"]\n'


@pytest.mark.parametrize(
    ("content", "status"),
    [
        (GOOD, "readable"),
        ("\ufeff" + GOOD, "readable"),
        (GOOD.encode("utf-16"), "readable"),
        ('{"messages": NaN}', "readable"),
        (" \n", "empty"),
        (GOOD.encode("gb18030"), "bad_encoding"),
        ("<html>502</html>", "malformed"),
        ('{"messages": []} x', "malformed"),
        ("{'messages': []}", "malformed"),
        ('{"messages": null}', "schema_mismatch"),
        ("[]", "schema_mismatch"),
    ],
)
def test_a_file_is_classified_by_its_content(bench, content, status):
    bench.write("b.json", content)
    assert BundleFiles(bench.root).classify("b.json", ["messages"])[0] == status


def test_a_file_cut_at_any_byte_is_truncated(bench):
    whole = GOOD.encode()
    for length in range(1, len(whole)):
        bench.write("b.json", whole[:length])
        assert BundleFiles(bench.root).classify("b.json")[0] == "truncated", whole[:length]


def test_a_file_that_cannot_be_opened(bench, monkeypatch):
    outside = bench.write("outside.json", GOOD)
    root = bench.write("space/good.json", GOOD).parent
    (root / "link.json").symlink_to(outside)
    os.mkfifo(root / "pipe.json")
    os.truncate(bench.write("space/huge.json", ""), limits.BUNDLE_BYTES + 1)
    expected = dict.fromkeys(["../outside.json", str(outside), "link.json"], "outside_workspace")
    expected |= dict.fromkeys(
        ["no.json", "pipe.json", "x" * 999, "a\0", "good.json/x"], "not_found"
    )
    expected["huge.json"] = "too_large"
    assert {name: BundleFiles(root).classify(name)[0] for name in expected} == expected

    def refuse(*_, **__):  # chmod would not stop root
        raise PermissionError

    monkeypatch.setattr(bundle_files, "open", refuse, raising=False)
    assert BundleFiles(root).classify("good.json") == ("permission_denied", None)


def test_a_declared_failure_wins_and_unreadable_rows_stay_in_the_population(bench):
    for name in "abd":
        bench.write(f"b/{name}.json", GOOD)
    states = {"a": " OK", "b": "403", "c": "ok", "d": "", "e": "huh"}
    content = "id,ts,type,state\n" + "".join(
        f"{k},{INSIDE},Person,{v}\n" for k, v in states.items()
    )
    workspace = bench.export(
        content + f"f,{INSIDE},note,403\ng,{TOO_EARLY},person,403\n",
        BUNDLES + 'where = { type = ["person"] }\n'
        'declared = { column = "state", map = { ok = "readable", "403" = "permission_denied" } }',
    )
    workspace.compile()
    assert dict(rows(workspace, "SELECT task_id, bundle_status FROM population")) == {
        "a": "readable",
        "b": "permission_denied",
        "c": "not_found",
        "d": "readable",
        "e": "unclassified",
        "f": "not_expected",
    }
    total = "SELECT expected, unreadable, rate FROM missingness WHERE dimension = 'all'"
    assert rows(workspace, total) == [(5, 3, 0.6)]


def test_missingness_by_stratum_and_by_the_week_in_the_windows_zone(bench):
    bench.write("b/x.json", GOOD)
    # 2026-08-10 is the Monday of ISO week 33, and begins in Shanghai at 16:00 UTC the day before.
    content = "id,ts,via,ref\na,2026-08-09T15:59:59Z,web,x\n"
    content += "b,2026-08-09T16:00:00Z,web,\nc,2026-08-11,,x\n"
    window = 'timezone = "Asia/Shanghai"\ndays = 30\nend = 2026-08-31'
    settings = 'strata = ["via"]\nbundles.path = "b/{ref}.json"'
    workspace = bench.export(content, settings, window)
    workspace.compile()
    assert rows(workspace, "SELECT dimension, stratum, expected, unreadable FROM missingness") == [
        ("all", "all", 3, 1),
        ("via", "(blank)", 1, 0),
        ("via", "web", 2, 1),
        ("week", "2026-W32", 1, 0),
        ("week", "2026-W33", 2, 1),
    ]
    assert rows(workspace, "SELECT bundle_status FROM population WHERE row = 3") == [
        ("no_reference",)
    ]


def test_intervals_match_newcombes_published_ones(bench):
    # Newcombe (1998), Statistics in Medicine 17:857, the score method without correction.
    published = {(81, 263): (0.2553, 0.3662), (0, 20): (0, 0.1611), (1, 29): (0.0061, 0.1718)}
    records = [
        {
            "id": f"{n}-{index}",
            "ts": INSIDE,
            "n": n,
            "state": "expired" if index < k else "readable",
        }
        for k, n in published
        for index in range(n)
    ]
    settings = 'strata = ["n"]\nbundles.declared.column = "state"'
    workspace = bench.export({"a.jsonl": jsonl(*records)}, settings)
    workspace.compile()
    query = "SELECT unreadable, expected, ci_low, ci_high FROM missingness WHERE dimension = 'n'"
    found = {(k, n): (round(low, 4), round(high, 4)) for k, n, low, high in rows(workspace, query)}
    assert found == published


def test_a_misspelt_where_column_cannot_hide_missingness(bench):
    content = json.dumps([{"id": "a", "ts": INSIDE, "type": "person"}])
    workspace = bench.export({"a.json": content}, BUNDLES + 'where = { typo = "person" }')
    with pytest.raises(InputError, match=r"bundles\.where"):
        workspace.compile()
