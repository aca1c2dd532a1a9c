"""`add` guesses an encoding, records it, and asks when it is unsure."""

import tomllib

import pytest

from goldcase import InputError
from tests.support import INSIDE

SAYINGS = {
    "big5": "請問明天會不會下雨",
    "shift_jis": "明日は雨が降りますか",
    "euc_kr": "내일은 비가 올까요",
    "gb18030": "请问明天会不会下雨",
    "cp1251": "Скажите будет ли завтра дождь",
    "cp1253": "Καλημέρα θα βρέξει αύριο το πρωί στην πόλη",
}
UNCLEAR = "id,question\nc,20°C\n".encode("cp1252")


def export(task, said):
    return f"id,ts,said\n{task},{INSIDE},{said}\n"


@pytest.mark.parametrize(("encoding", "saying"), SAYINGS.items())
def test_the_guess_is_recorded_and_shown_by_a_word(desk, encoding, saying):
    found = desk.add("a.csv", f"id,question\nc,{saying}\n".encode(encoding))
    assert saying.encode(encoding).decode(found["settings"]["encoding"]) == saying
    assert f'it has "{saying.split()[0]}"' in found["notes"][-1]


def test_with_nobody_to_ask_the_choices_are_given(desk):
    with pytest.raises(InputError, match=r'--set encoding=cp1252  such as "20°C"'):
        desk.add("a.csv", UNCLEAR)
    found = desk.add("a.csv", UNCLEAR, settings={"encoding": "cp1252"})
    assert found["settings"]["encoding"] == "cp1252"


def test_the_answer_is_recorded(desk):
    def ask(_, options):
        wanted = 'cp1251, such as "20°C"'
        return options.index(wanted) if wanted in options else len(options) - 1

    assert desk.add("a.csv", UNCLEAR, ask=ask)["settings"]["encoding"] == "cp1251"


def test_damaged_utf8_is_not_taken_for_another_encoding(desk):
    found = desk.add("a.csv", "id,question\nc,明天下雨\nd,".encode() + b"\xff\n")
    assert "encoding" not in found["settings"]


def test_a_source_gains_the_encoding_of_a_file_that_joins_it(desk):
    saying = SAYINGS["gb18030"]
    desk.add("a-2026-08-14.csv", export("a", "José"), settings={"keep_columns": ["said"]})
    desk.add("a-2026-08-15.csv", export("b", saying).encode("gb18030"))
    desk.add("a-2026-08-16.csv", export("c", "沈砚秋").encode("gb18030"))  # too little to tell by
    assert tomllib.loads(desk.config.read_text())["sources"]["a"]["encoding"] == "gb18030"
    found = desk.query("SELECT said FROM population ORDER BY task_id")
    assert found == [("José",), (saying,), ("沈砚秋",)]


def test_a_file_in_another_encoding_does_not_join(desk):
    desk.add("a-2026-08-15.csv", export("a", SAYINGS["gb18030"]).encode("gb18030"))
    found = desk.add("a-2026-08-16.csv", export("b", SAYINGS["big5"]).encode("big5"))
    assert (found["action"], found["settings"]["encoding"]) == ("added", "big5hkscs")
