"""The garbage collector's setting, for a process that is goldcase's own."""

import gc


def collect_rarely() -> None:
    """Importing and compiling make many objects and few cycles."""
    gc.set_threshold(200_000, 20, 20)
