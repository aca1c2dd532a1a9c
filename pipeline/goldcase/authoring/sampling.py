"""Draw a stratified sample that any machine would draw alike."""

import hashlib
import json
from collections.abc import Mapping
from typing import TypeVar

from goldcase.core.errors import ConfigError

Stratum = TypeVar("Stratum")


def check_size(sample: int | None) -> None:
    if sample is not None and sample < 1:
        raise ConfigError(f"--sample: {sample} is no size", "Ask for 1 or more.")


def lot(*parts: object) -> bytes:
    """Return a sort key that shuffles, and that depends only on its parts."""
    return hashlib.sha256(json.dumps(parts).encode()).digest()


def quotas(sizes: Mapping[Stratum, int], sample: int, seed: int) -> dict[Stratum, int]:
    """Divide a sample among strata in proportion to their sizes, by largest remainder."""
    total = sum(sizes.values())
    shares = {stratum: divmod(sample * size, total) for stratum, size in sizes.items()}
    by_remainder = sorted(shares, key=lambda stratum: (-shares[stratum][1], lot(seed, stratum)))
    rounded_up = set(by_remainder[: sample - sum(whole for whole, _ in shares.values())])
    return {stratum: whole + (stratum in rounded_up) for stratum, (whole, _) in shares.items()}
