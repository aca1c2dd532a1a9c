"""Say how large a change some paired cases could show, and how many it takes to show one.

Both come from Connor's (1987) formula for McNemar's test, with each family's net change in place
of a discordant pair, and one typical change added for the test's being exact.
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

from goldcase.core.statistics import ALPHA, sign_of

_POWER = NormalDist().inv_cdf(0.8)


def detectable(changes: Sequence[float], cases: int, tests: int) -> float:
    """Return the smallest change of a mean that would be found four times in five.

    `changes` are the net changes of the families that moved, and `tests` is how many share alpha.
    """
    critical, step = _critical(tests), _step(changes)
    # A change cannot come without families that move, however few of them moved this time.
    spread = max(math.hypot(*changes), (critical + _POWER) * step)
    return ((critical + _POWER) * spread + step / 2) / cases


def cases_needed(changes: Sequence[float], cases: int, tests: int) -> int | None:
    """Return how many such cases would confirm the change seen four times in five, if any."""
    if not sign_of(change := abs(math.fsum(changes)) / cases):
        return None
    variance = math.hypot(*changes) ** 2 / cases
    reach = _critical(tests) * math.sqrt(variance) + _POWER * math.sqrt(
        max(0.0, variance - change**2)
    )
    # This solves  change * n = reach * sqrt(n) + step  for n.
    root = (reach + math.sqrt(reach**2 + 4 * change * _step(changes))) / (2 * change)
    return math.ceil(root**2)


def _critical(tests: int) -> float:
    return NormalDist().inv_cdf(1 - ALPHA / 2 / max(1, tests))


def _step(changes: Sequence[float]) -> float:
    return math.fsum(map(abs, changes)) / len(changes) if changes else 1.0
