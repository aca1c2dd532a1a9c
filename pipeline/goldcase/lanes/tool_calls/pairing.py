"""Pair the calls that were made with those of the gold, and compare their arguments."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from goldcase.core.config.tunable import is_same
from goldcase.core.results import Row
from goldcase.model_output.calls import UNPARSED, Call


@dataclass(frozen=True)
class Fit:
    """How one call that was made fits one call of the gold that has the same name."""

    right: int  # arguments
    wrong: list[str]  # arguments that differ, are left out or are not allowed
    is_in_turn: bool

    @property
    def is_match(self) -> bool:
        return self.is_in_turn and not self.wrong


def fit_of(gold: Call, made: Call, allows_extra: bool) -> Fit:
    wanted, given = gold.arguments, made.arguments or {}
    is_in_turn = gold.turn in (None, made.turn)
    keys = [] if wanted is None else [*wanted, *([] if allows_extra else given)]
    keys = [key for key in dict.fromkeys(keys) if key in given or key in required(wanted)]
    wrong = [key for key in keys if not _member_matches(wanted or {}, given, key)]
    if UNPARSED in given and UNPARSED not in wrong:
        return Fit(0, [*keys, UNPARSED], is_in_turn)
    return Fit(len(keys) - len(wrong), wrong, is_in_turn)


def required(arguments: Row | None) -> list[str]:
    """Return the arguments of the gold that may not be left out."""
    return [
        key
        for key, value in (arguments or {}).items()
        if not (isinstance(value, dict) and value.get("$optional"))
    ]


def best_pairs(fits: Mapping[tuple[int, int], Fit]) -> list[tuple[int, int]]:
    """Return the pairs with the most whole matches, and among those the most right arguments.

    `fits` has each pair that is possible, by the indexes of the gold call and the call made.
    """
    golds, mades = (sorted({pair[side] for pair in fits}) for side in (0, 1))
    if len(golds) == len(mades) == len(fits):  # no call has two to choose from
        return sorted(fits)
    from scipy.optimize import linear_sum_assignment

    # One whole match outweighs all right arguments, and one of those outweighs all mere pairs.
    argument = len(golds) + 1
    match = argument * (1 + sum(fit.right for fit in fits.values()))
    weights = {pair: fit.is_match * match + fit.right * argument + 1 for pair, fit in fits.items()}
    matrix = [[weights.get((gold, made), 0) for made in mades] for gold in golds]
    chosen = zip(*linear_sum_assignment(matrix, maximize=True), strict=True)
    return [pair for row, column in chosen if (pair := (golds[row], mades[column])) in fits]


def matches_in_order(fits: Mapping[tuple[int, int], Fit], golds: int, mades: int) -> int:
    """Return the length of the longest common subsequence of matching calls."""
    longest = [0] * (mades + 1)
    for gold in range(golds):
        before = longest.copy()
        for made in range(mades):
            is_match = (gold, made) in fits and fits[gold, made].is_match
            longest[made + 1] = max(longest[made], before[made + 1], before[made] + is_match)
    return longest[-1]


def _member_matches(wanted: Row, given: Row, key: str) -> bool:
    if key in wanted and key in given:
        return _matches(wanted[key], given[key])
    return key in wanted and key not in required(wanted)


def _matches(wanted: Any, given: Any) -> bool:
    if isinstance(wanted, dict) and "$any" in wanted:
        return any(_matches(option, given) for option in wanted["$any"])
    if isinstance(wanted, dict) and isinstance(given, dict):
        return all(_member_matches(wanted, given, key) for key in wanted | given)
    if isinstance(wanted, list) and isinstance(given, list):
        return len(wanted) == len(given) and all(map(_matches, wanted, given))
    return is_same(wanted, given)
