"""Load goldcase.toml, and check the names that its tables give to each other."""

import hashlib
import json
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from goldcase.compile.config_names import check_gate, check_lane, with_graders
from goldcase.compile.sources.base import Source
from goldcase.compile.sources.kinds import KINDS
from goldcase.core.config.base import ConfigTable, SettingError
from goldcase.core.config.lanes import LaneConfig
from goldcase.core.config.load import CONFIG_FILE, line_of, read_config, validated
from goldcase.core.config.privacy import PrivacyConfig
from goldcase.core.config.pull import with_pull_defaults
from goldcase.core.config.scoring import (
    GateConfig,
    GraderConfig,
    ProviderConfig,
    ScorerConfig,
    ScoringConfig,
)
from goldcase.core.config.source import SourceConfig
from goldcase.core.config.tables import (
    GoldConfig,
    HistoryConfig,
    NightlyConfig,
    SplitConfig,
    WindowConfig,
)
from goldcase.core.errors import ConfigError
from goldcase.core.names import quote, suggest
from goldcase.lanes.base import Lane
from goldcase.lanes.registry import workspace_lanes


class ConfigFile(ConfigTable):
    window: WindowConfig
    sources: dict[str, dict[str, Any]] = {}
    nightly: NightlyConfig = NightlyConfig.model_construct()
    gold: GoldConfig = GoldConfig.model_construct()
    lanes: dict[str, LaneConfig] = {}
    scorers: dict[str, ScorerConfig] = {}
    graders: dict[str, GraderConfig] = {}
    providers: dict[str, ProviderConfig] = {}
    scoring: ScoringConfig = ScoringConfig.model_construct()
    gates: list[GateConfig] = []
    privacy: PrivacyConfig = PrivacyConfig.model_construct()
    split: SplitConfig = SplitConfig.model_construct(holdout=0)  # none, until the table is there
    history: HistoryConfig = HistoryConfig.model_construct()


@dataclass(frozen=True)
class Config:
    window: WindowConfig
    sources: dict[str, Source]
    nightly: NightlyConfig
    gold: GoldConfig
    lanes: dict[str, Lane[Any]]
    graders: dict[str, GraderConfig]
    scorers: dict[str, ScorerConfig]
    scoring: ScoringConfig
    gates: list[GateConfig]
    privacy: PrivacyConfig
    split: SplitConfig
    history: HistoryConfig
    providers: dict[str, ProviderConfig]
    sha256: str  # of the settings that shape a build's tables
    text: str
    gold_only: bool = False

    def without_exports(self) -> "Config":
        """Return the config of a build that has only the sources of cases."""
        sources = {name: source for name, source in self.sources.items() if source.holds_cases}
        digest = hashlib.sha256(f"{self.sha256} gold only".encode()).hexdigest()
        return replace(self, sources=sources, sha256=digest, gold_only=True)


def load_config(root: Path) -> Config:
    return parse_config(read_config(root / CONFIG_FILE))


def parse_config(text: str) -> Config:
    try:
        file = validated(ConfigFile, tomllib.loads(text))
        sources = {name: parse_source(name, table) for name, table in file.sources.items()}
        lanes = with_graders(workspace_lanes(file.lanes), file.graders)
        for name, scorer in file.scorers.items():
            for lane in scorer.lanes or ():
                check_lane(("scorers", name, "lanes"), lane, lanes)
        for name, provider in file.providers.items():
            for lane in provider.lanes or ():
                check_lane(("providers", name, "lanes"), lane, lanes)
        for number, gate in enumerate(file.gates, 1):
            check_gate(("gates", str(number)), gate, lanes, sources)
        file.privacy.check_names(sources)
    except tomllib.TOMLDecodeError as error:
        fix = 'Text needs "straight quotes", and each key may be set once.'
        raise ConfigError(f"{CONFIG_FILE} is not valid TOML: {error}", fix) from None
    except SettingError as error:
        line = line_of(error.key, text)
        place = f"{CONFIG_FILE}:{line}" if line else CONFIG_FILE
        raise ConfigError(f"{place}: {'.'.join(error.key)}: {error.cause}", error.fix) from None
    as_written = (file.scorers, file.scoring, file.gates, file.privacy, file.split, file.history)
    digest = _digest(file, sources)
    return Config(
        file.window,
        sources,
        file.nightly,
        file.gold,
        lanes,
        file.graders,
        *as_written,
        file.providers,
        digest,
        text,
    )


def parse_source(name: str, table: dict[str, Any]) -> Source:
    kind = table.get("kind", "")
    if not isinstance(kind, str) or kind not in KINDS:
        cause = f"{quote(kind)} is not a kind of source" if kind else "required, but not set"
        raise SettingError(("sources", name, "kind"), cause, suggest(str(kind), KINDS))
    return validated(KINDS[kind], with_pull_defaults(name, table), "sources", name)


def _digest(file: ConfigFile, sources: Mapping[str, SourceConfig]) -> str:
    # The end is left out because a build records the window that it resolved to.
    settings = file.model_dump(
        include={"window", "gold", "lanes", "privacy"}, exclude_defaults=True
    )
    if file.split.holdout:
        settings["holdout"] = file.split.holdout
    settings["window"].pop("end", None)
    settings["sources"] = [
        (name, source.model_dump(exclude={"nightly", "draft", "pull"}, exclude_defaults=True))
        for name, source in sources.items()
    ]
    return hashlib.sha256(json.dumps(settings, default=str).encode()).hexdigest()
