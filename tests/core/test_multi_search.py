import polars as pl
import pytest

from goldcase.core.privacy.multi_search import matching


@pytest.mark.parametrize("count", [0, 1, 2, 7, 4_001])
@pytest.mark.parametrize("filler", ["", "word", "long " * 400])
def test_a_match_is_found_in_the_last_cell_however_cells_are_joined(count, filler):
    cells = pl.Series([filler] * count + ["a@b"])
    assert matching(["@", "[0-9]", "word"], cells) == [
        "@",
        *["word"] * (filler == "word" and count > 0),
    ]


def test_no_cell_has_no_match():
    assert matching(["@"], pl.Series([], dtype=pl.String)) == []
