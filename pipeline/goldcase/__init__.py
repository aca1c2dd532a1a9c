"""goldcase, the eval-case compiler. `__all__` is the whole Python API."""

from goldcase.errors import BuildError, ConfigError, GoldcaseError, InputError, QueryError
from goldcase.results import Nightly, Report, Verification
from goldcase.version import __version__
from goldcase.workspace import Workspace

__all__ = [
    "BuildError",
    "ConfigError",
    "GoldcaseError",
    "InputError",
    "Nightly",
    "QueryError",
    "Report",
    "Verification",
    "Workspace",
    "__version__",
]
