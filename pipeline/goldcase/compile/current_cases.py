"""Read the cases as raw/ has them now, for the commands that cannot rely on a build."""

from datetime import datetime
from pathlib import Path

from goldcase.compile.cases.corpus import Corpus
from goldcase.compile.cases.stage import LabelledCases, labelled_cases
from goldcase.compile.cases.timed import accepted_cases
from goldcase.compile.config import Config
from goldcase.compile.context import Context
from goldcase.compile.population.stage import Population
from goldcase.compile.population.window import resolve_window
from goldcase.compile.sources.base import LoadedSources
from goldcase.compile.sources.kinds import load_sources
from goldcase.core.errors import BuildError
from goldcase.store.builds import current_build
from goldcase.store.lock import Lock


def current_cases(
    root: Path, config: Config, lock: Lock, context: Context
) -> tuple[LabelledCases, list[Corpus]]:
    """Return the labelled cases and the archives' specs, by the stages that a compile uses."""
    loaded = load_sources(root, config.without_exports().sources, context)
    if loaded.timed_cases:
        # The build's end stands, since "latest" may depend on exports, which are not read.
        window = resolve_window(config.window, published_window_end(root), loaded.dates)
        accepted = accepted_cases(
            loaded, loaded.timed_cases, Population(root, window, context), lambda _: None
        )
        loaded += LoadedSources(catalogs=accepted)
    return labelled_cases(loaded, config.lanes, config.gold, lock.bindings, context), loaded.corpora


def published_window_end(root: Path) -> datetime | None:
    try:
        return current_build(root).manifest.edge("end")
    except BuildError:
        return None
