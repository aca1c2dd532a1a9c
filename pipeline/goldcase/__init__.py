"""goldcase, the eval-case compiler. `__all__` is the whole Python API."""

from goldcase.errors import BuildError, ConfigError, GoldcaseError, InputError, QueryError, RunError
from goldcase.results import Added, Comparison, Nightly, Plan, Report, Score, Verification
from goldcase.version import __version__
from goldcase.workspace import Workspace

__all__ = [
    "Added",
    "BuildError",
    "Comparison",
    "ConfigError",
    "GoldcaseError",
    "InputError",
    "Nightly",
    "Plan",
    "QueryError",
    "Report",
    "RunError",
    "Score",
    "Verification",
    "Workspace",
    "__version__",
]
