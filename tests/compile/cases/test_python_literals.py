"""Lists in cells, as Python and numpy print them."""

import random

import numpy
import pytest

from goldcase.compile.cases.values import from_cell


def test_whatever_python_or_numpy_prints_is_read_back():
    chance = random.Random(1)
    for _ in range(300):
        words = (chance.choices("ab ,'\"\\\n[]类\x7f😀", k=5) for _ in range(chance.randint(0, 20)))
        labels = list(map("".join, words))
        array = numpy.array(labels)
        for printed in (labels, array, array.astype(object), list(array)):
            assert from_cell("expected.labels", str(printed)) == labels


@pytest.mark.parametrize("labels", [[1, -20], [1.0, 2.5], [True, False]])
def test_numbers_and_flags(labels):
    for printed in (labels, numpy.array(labels), list(numpy.array(labels))):
        assert from_cell("expected.labels", str(printed)) == labels


def test_objects():
    writes = [{"op": "set", "claim": None}]
    assert from_cell("expected.writes", str(writes)) == writes


@pytest.mark.parametrize("cell", ["['a' 'b' ... 'z']", "['a', 'b'", "['it''s']", "[a b]", "[007]"])
def test_what_is_shortened_or_broken_is_left_for_validation(cell):
    assert from_cell("expected.labels", cell) == cell


def test_a_field_that_takes_any_value_keeps_the_text():
    assert from_cell("expected.class", "['a']") == "['a']"
