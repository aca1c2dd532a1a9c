import pytest

from goldcase import InputError
from tests.support import INSIDE, TOO_EARLY, fates, jsonl, rows

KEEP = 'keep_columns = ["v"]'
PLACE = "file[5:5] || row"


def csv(*lines):
    return "id,ts,v,other\n" + "".join(f"{line}\n" for line in lines)


def test_within_a_file_only_kept_values_can_conflict(bench):
    content = csv(f"a,{INSIDE},1,x", f"a,{INSIDE},1,y", f"b,{INSIDE},1,", f"b,{INSIDE},2,")
    workspace = bench.export(content, KEEP)
    assert fates(workspace) == {
        2: "accepted",
        3: "duplicate",
        4: "conflicting_duplicate",
        5: "conflicting_duplicate",
    }
    assert rows(workspace, "SELECT detail FROM rejected WHERE row = 4")[0][0].endswith(
        "raw/a.csv:5"
    )


def test_the_newest_file_wins_even_if_its_row_leaks(bench):
    files = {
        "a.csv": csv(f"same,{INSIDE},1,", f"edited,{INSIDE},1,", f"moved,{INSIDE},1,"),
        "b.csv": csv(f"same,{INSIDE},1,", f"edited,{INSIDE},2,", f"moved,{TOO_EARLY},1,"),
    }
    assert fates(bench.export(files, KEEP), PLACE) == {
        "a2": "duplicate",
        "a3": "superseded",
        "a4": "superseded",
        "b2": "accepted",
        "b3": "accepted",
        "b4": "before_window",
    }


def test_a_files_date_outranks_its_path(bench):
    files = {"a-2026-08-20.csv": csv(f"x,{INSIDE},1,"), "b-2026-08-19.csv": csv(f"x,{INSIDE},2,")}
    workspace = bench.export(files, KEEP + '\nexported_on = "filename"')
    assert fates(workspace, PLACE) == {"a2": "accepted", "b2": "superseded"}


def test_one_row_in_two_formats_and_two_offsets_is_a_duplicate(bench):
    files = {
        "a.csv": csv(f"x,{INSIDE},,"),
        "b.jsonl": jsonl({"id": "x", "ts": "2026-08-10T08:00:00+08:00", "v": ""}),
    }
    assert fates(bench.export(files, KEEP), PLACE) == {"a2": "duplicate", "b1": "accepted"}


def test_a_row_without_a_time_does_not_displace_its_twin(bench):
    workspace = bench.export(csv(f"x,{INSIDE},1,", "x,,2,"), KEEP)
    assert fates(workspace) == {2: "accepted", 3: "missing_timestamp"}


def test_ids_are_text(bench):
    ids = ["0420", "420", "NA", "null", "7345678901234567891", "7345678901234567892"]
    workspace = bench.export(csv(*(f"{name},{INSIDE},," for name in ids)))
    assert fates(workspace, "id") == dict.fromkeys(ids, "accepted")


def test_an_id_from_a_template(bench):
    workspace = bench.export(
        f"host,ts\nweb,{INSIDE}\n,{INSIDE}\n", columns='task_id = "{host}/{ts}", created_at = "ts"'
    )
    assert fates(workspace, "id") == {f"web/{INSIDE}": "accepted", None: "missing_id"}


def test_rows_without_ids_are_named_by_place_and_their_files_must_not_overlap(bench):
    files = {"a.csv": "ts\n2026-08-02\n2026-08-04\n", "b.csv": "ts\n2026-08-05\n"}
    workspace = bench.export(files, columns='created_at = "ts"')
    assert set(fates(workspace, "id")) == {"raw/a.csv:2", "raw/a.csv:3", "raw/b.csv:2"}
    bench.write("raw/c.csv", "ts\n2026-08-03\n")
    with pytest.raises(InputError, match=r"raw/a\.csv and raw/c\.csv overlap in time"):
        workspace.compile()
