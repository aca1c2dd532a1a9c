"""Define the errors that users see. Each is one short message with a place, a cause and a fix."""


class GoldcaseError(Exception):
    """goldcase could not do what was asked. The published build is untouched."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(cause, fix)

    def __str__(self) -> str:
        cause, fix = self.args
        return f"{cause}\n  {fix}" if fix else str(cause)


class ConfigError(GoldcaseError):
    """goldcase.toml or an argument is wrong."""


class InputError(GoldcaseError):
    """A raw file is unreadable or ambiguous."""


class BuildError(GoldcaseError):
    """A build is absent or damaged, failed its audit, or could not be written."""


class RunError(GoldcaseError):
    """A scorer could not be started, or a run could not be stored or read."""


class QueryError(GoldcaseError):
    """A SQL query is wrong, or would write."""
