"""Families, the holdout, and the lock that remembers it."""

import random

import pytest

from goldcase import BuildError, ConfigError
from goldcase.compile.cases.families import all_ties, with_families
from goldcase.compile.cases.splits import assign_splits
from goldcase.core.person_names import name_forms
from goldcase.lanes.registry import LANES
from goldcase.store.lock import Lock, read_lock, write_lock
from tests.compile.cases.support import case_frames
from tests.support import INSIDE, TOO_EARLY, gold_case, rows, standing

ALL, NONE = "[split]\nholdout = 1\n", "[split]\nholdout = 0\n"


def splits(workspace):
    workspace.compile()
    return dict(rows(workspace, "SELECT case_id, split FROM cases"))


@pytest.mark.parametrize(
    ("one", "other", "is_one_name"),
    [
        ("Inês Valderrey", "VALDERREY, Ines", True),
        ("Ｌｉ　Ｎａ", "na li", True),
        ("Søren O’Łuk", "soren oluk", True),
        ("Wen-Sheng Gu", "Gu Wensheng", True),
        ("Wen-Sheng Gu", "Gu Wen Sheng", True),
        ("沈砚秋", "砚秋 沈", True),
        ("沈砚秋", "沈　砚秋", True),
        ("约翰·史密斯", "史密斯 约翰", True),
        ("김민준", "민준 김", True),
        ("陆星遥", "陆遥星", False),
        ("Li Na", "Lin A", False),
        ("Louis VIII", "Louis IX", False),
        ("राम", "रमा", False),
        ("かとう", "がとう", False),
        ("—", "-", False),
    ],
)
def test_spellings_of_a_name(one, other, is_one_name):
    assert bool(name_forms(one) & name_forms(other)) == is_one_name


@pytest.mark.parametrize(("settings", "last"), [("", "j"), ("refs_are_global = true", "i")])
def test_each_kind_of_tie_makes_a_family(bench, settings, last):
    ties = {
        "a": {"family": "F"},
        "b": {"family": "f", "aliases": ["Mina Park"]},
        "c": {"input_clues": {"name": "PARK, Mina"}},
        "d": {"catalog_ref": "c"},
        "e": {"catalog_ref": "gone", "gold_target": "target_absent"},
        "f": {"catalog_ref": "gone", "gold_identity": "Q1"},
        "g": {"gold_identity": "Q1"},
        "h": {"gold_target": "target_absent"},
        "i": {"gold_target": "Q2"},
        "j": {"gold_target": "Q2"},
    }
    workspace = bench.catalog([{"case_id": at} | own for at, own in ties.items()], settings)
    workspace.compile()
    assert "".join(workspace.cases()["family_id"]) == "aaaaeeehi" + last
    assert rows(workspace, "SELECT tie, value FROM family_ties WHERE case_id = 'b'") == [
        ("family", "f"),
        ("name", "mina park"),
    ]


def test_a_family_that_swallows_the_set_is_named_with_its_cause(bench):
    cases = [gold_case(str(n), aliases=["Unknown"] * (n < 6)) for n in range(10)]
    (warning,) = bench.catalog(cases).compile().warnings
    assert "6 of the 10 cases" in warning
    assert 'the same name, "unknown"' in warning


def test_what_is_never_held_out(bench):
    cases = [
        gold_case("held"),
        gold_case("made", provenance="synthetic", catalog_ref="real"),
        gold_case("real"),
        gold_case("role", claim_scope="current_role", family="x"),
        gold_case("same", family="x"),
    ]
    workspace = bench.catalog(cases, ALL)
    assert list(splits(workspace).values()) == ["holdout", "dev", "dev", "rolling", "dev"]
    assert rows(
        workspace, "SELECT split, families, cases FROM split_readiness WHERE lane = 'ranking'"
    ) == [
        ("dev", 2, 3),
        ("holdout", 1, 1),
    ]
    assert splits(bench.catalog(cases, 'split = "dev"\n' + ALL))["held"] == "dev"


@pytest.mark.parametrize(("settings", "low", "high"), [("", 0, 0), ("[split]", 159, 241)])
def test_the_share_held_out(bench, settings, low, high):
    # A binomial(1000, 0.2) is within 41 of 200 in 999 draws of 1000.
    held = list(
        splits(bench.catalog([{"case_id": f"c{n}"} for n in range(1000)], settings)).values()
    )
    assert low <= held.count("holdout") <= high


def test_a_bridge_takes_both_families_to_dev_and_the_next_compile_is_the_same_build(bench):
    seen, held = gold_case("seen", family="1"), gold_case("held", aliases=["Mina Park"])
    bench.catalog([seen], NONE).compile()
    assert splits(bench.catalog([seen, held], ALL)) == {"seen": "dev", "held": "holdout"}
    workspace = bench.catalog(
        [seen, held, gold_case("new", family="1", aliases=["park mina"])], ALL
    )
    first = workspace.compile()
    assert [at[:33] for at in first.warnings] == ["1 case moved from holdout to dev "]
    assert workspace.diff().counts["split_moved"] == 1
    assert workspace.compile(locked=True).build_id == first.build_id
    assert splits(bench.catalog([held], ALL)) == {"held": "dev"}
    assert splits(bench.catalog([gold_case("renamed", family="1")], ALL)) == {"renamed": "dev"}


def test_a_copy_of_a_dev_input_is_not_held_out(bench):
    cases = [{"case_id": name, "input_text": text} for name, text in zip("abc", "xxy", strict=True)]
    bench.catalog(cases[:1]).compile()
    assert splits(bench.catalog(cases[1:], ALL)) == {"b": "dev", "c": "holdout"}


def test_a_lost_lock_is_noticed_and_gives_another_build(bench):
    bench.catalog([gold_case()]).compile()
    workspace = bench.catalog([gold_case()], ALL)
    kept = workspace.compile()
    assert "the holdout is empty" in kept.warnings[0]
    (bench.root / "goldcase.lock").unlink()
    redrawn = workspace.compile()
    assert "restore goldcase.lock" in redrawn.warnings[0]
    assert redrawn.build_id != kept.build_id


def test_locked_changes_nothing_and_a_merged_lock_is_read(bench):
    workspace, lock = bench.catalog([gold_case()], ALL), bench.root / "goldcase.lock"
    with pytest.raises(BuildError, match="is missing"):
        workspace.compile(locked=True)
    assert not lock.exists()
    first, text = workspace.compile().build_id, lock.read_text()
    bench.catalog([gold_case(), gold_case("d")], ALL)
    refused = bench.run("compile", "--locked")
    assert (refused.returncode, '"d"' in refused.stderr) == (2, True)
    assert (workspace.status().build_id, lock.read_text()) == (first, text)

    lock.write_text(text + "<<<<<<< HEAD\n")
    with pytest.raises(ConfigError, match=r"goldcase\.lock:5 is damaged"):
        workspace.compile()
    both_sides = text.replace("holdout", "dev") + text
    lock.write_bytes(both_sides.replace("\n", "\r\n").encode("utf-8-sig"))
    assert splits(workspace) == {"c": "dev", "d": "holdout"}


def test_a_task_that_was_once_inside_is_no_leak(bench):
    logs = '[sources.logs]\nkind = "export"\npath = "raw/a.csv"'
    workspace = bench.catalog([gold_case(task_id="t")], logs)
    statuses = []
    for time in (TOO_EARLY, INSIDE, TOO_EARLY):
        bench.write("raw/a.csv", f"task_id,created_at\nt,{time}\n")
        statuses.append(standing(workspace))
    assert statuses == [("blocked", ["task_leaked"]), ("gate", []), ("gate", [])]


@pytest.mark.parametrize("seed", range(40))
def test_no_history_splits_a_family_or_holds_out_a_case_that_was_seen(seed, tmp_path):
    draw, present, deleted, seen, ever_held = random.Random(seed), {}, {}, set(), False
    write_lock(tmp_path, Lock())
    for _ in range(40):
        for name in (f"c{draw.randrange(60)}" for _ in range(3)):
            if name in present and draw.random() < 0.4:
                deleted[name] = present.pop(name)
            else:
                present[name] = deleted.pop(name, None) or random_fields(draw)
        order = draw.sample(list(present), len(present))
        share, lock = draw.choice([0.2, 0.5, 1]), read_lock(tmp_path)
        held, lock = held_out({name: present[name] for name in order}, share, lock)
        write_lock(tmp_path, lock)
        assert held.isdisjoint(seen)
        assert not any(
            are_tied(one, other, present) for one in held for other in present.keys() - held
        )
        seen |= present.keys() - held
        ever_held |= bool(held)

        assert held_out({name: present[name] for name in order[::-1]}, share, lock) == (held, lock)
    assert ever_held


def held_out(fields_by_id, share, lock):
    frames = case_frames(*({"case_id": name} | own for name, own in fields_by_id.items()))
    ties = all_ties(frames)
    cases, lock, _ = assign_splits(with_families(frames.cases, ties), ties, LANES, share, lock)
    return set(cases.filter(split="holdout")["case_id"]), lock


def random_fields(draw):
    options = {
        "family": f"f{draw.randrange(30)}",
        "aliases": [f"n{draw.randrange(40)}", f"n{draw.randrange(40)}"],
        "gold_identity": f"q{draw.randrange(30)}",
        "catalog_ref": f"c{draw.randrange(60)}",
        "rolling": draw.random() < 0.3,
        "provenance": draw.choice(["real", "real", "synthetic"]),
    }
    return {name: value for name, value in options.items() if draw.random() < 0.2}


def are_tied(one, other, fields):
    def ties(name):
        own = fields[name]
        named = (own.get(key) for key in ("family", "gold_identity", "catalog_ref"))
        return {name, *filter(None, named), *own.get("aliases", ())}

    return bool(ties(one) & ties(other))
