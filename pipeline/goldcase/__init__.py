"""goldcase, the eval-case compiler. `__all__` is the whole Python API."""

from goldcase.core.errors import (
    BuildError,
    ConfigError,
    GoldcaseError,
    InputError,
    QueryError,
    RunError,
)
from goldcase.core.results import (
    Added,
    Comparison,
    Diff,
    Drafted,
    Events,
    Exported,
    Nightly,
    Plan,
    Profile,
    Report,
    Score,
    Scores,
    Story,
    Todo,
    Verification,
    Written,
)
from goldcase.core.version import __version__
from goldcase.workspace import Workspace

__all__ = [
    "Added",
    "BuildError",
    "Comparison",
    "ConfigError",
    "Diff",
    "Drafted",
    "Events",
    "Exported",
    "GoldcaseError",
    "InputError",
    "Nightly",
    "Plan",
    "Profile",
    "QueryError",
    "Report",
    "RunError",
    "Score",
    "Scores",
    "Story",
    "Todo",
    "Verification",
    "Workspace",
    "Written",
    "__version__",
]
