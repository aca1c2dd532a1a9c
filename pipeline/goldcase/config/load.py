"""Read goldcase.toml, and say on which line it is wrong."""

import hashlib
import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import ValidationError, field_validator

from goldcase.config.base import SettingError, Table
from goldcase.config.privacy import PrivacyConfig
from goldcase.config.scoring import GateConfig, ScorerConfig, ScoringConfig
from goldcase.config.source import SourceConfig
from goldcase.config.tables import (
    GoldConfig,
    HistoryConfig,
    LaneConfig,
    NightlyConfig,
    SplitConfig,
    WindowConfig,
)
from goldcase.errors import ConfigError
from goldcase.handwritten import decode_handwritten
from goldcase.names import fold, quote, suggest
from goldcase_schemas.lanes import LANES, UNASSIGNED, Lane

CONFIG_FILE = "goldcase.toml"
_LISTS_OF_TABLES = (("gates",), ("privacy", "allow"))
_TYPE_LABEL = re.compile(r"(list|dict)\[|constrained-|\[key\]")

AnySource = TypeVar("AnySource", bound=SourceConfig)
AnyTable = TypeVar("AnyTable", bound=Table)


class ConfigFile(Table):
    window: WindowConfig
    sources: dict[str, dict[str, Any]] = {}
    nightly: NightlyConfig = NightlyConfig.model_construct()
    gold: GoldConfig = GoldConfig.model_construct()
    lanes: dict[str, LaneConfig] = {}
    scorers: dict[str, ScorerConfig] = {}
    scoring: ScoringConfig = ScoringConfig.model_construct()
    gates: list[GateConfig] = []
    privacy: PrivacyConfig = PrivacyConfig.model_construct()
    split: SplitConfig = SplitConfig.model_construct(holdout=0)  # none, until the table is there
    history: HistoryConfig = HistoryConfig.model_construct()

    @field_validator("lanes")
    @classmethod
    def _new_names(cls, lanes: dict[str, LaneConfig]) -> dict[str, LaneConfig]:
        for name in lanes:
            if fold(name) in (*LANES, UNASSIGNED.name):
                raise SettingError((name,), "this lane is built in", "Give yours another name.")
        return lanes


@dataclass(frozen=True)
class Config(Generic[AnySource]):
    window: WindowConfig
    sources: dict[str, AnySource]
    nightly: NightlyConfig
    gold: GoldConfig
    lanes: dict[str, Lane]
    scorers: dict[str, ScorerConfig]
    scoring: ScoringConfig
    gates: list[GateConfig]
    privacy: PrivacyConfig
    split: SplitConfig
    history: HistoryConfig
    sha256: str  # of the settings that shape a build's tables
    text: str


def load_config(root: Path, kinds: Mapping[str, type[AnySource]]) -> Config[AnySource]:
    return parse_config(read_config(root / CONFIG_FILE), kinds)


def parse_config(text: str, kinds: Mapping[str, type[AnySource]]) -> Config[AnySource]:
    try:
        file = validated(ConfigFile, tomllib.loads(text))
        sources = {name: parse_source(name, table, kinds) for name, table in file.sources.items()}
        lanes = LANES | {name: lane.lane(name) for name, lane in file.lanes.items()}
        for name, scorer in file.scorers.items():
            scorer.check_names(("scorers", name), lanes)
        for number, gate in enumerate(file.gates, 1):
            gate.check_names(("gates", str(number)), lanes, sources)
        file.privacy.check_names(sources)
    except tomllib.TOMLDecodeError as error:
        fix = 'Text needs "straight quotes", and each key may be set once.'
        raise ConfigError(f"{CONFIG_FILE} is not valid TOML: {error}", fix) from None
    except SettingError as error:
        line = _line_of(error.key, text)
        place = f"{CONFIG_FILE}:{line}" if line else CONFIG_FILE
        raise ConfigError(f"{place}: {'.'.join(error.key)}: {error.cause}", error.fix) from None
    as_written = (file.scorers, file.scoring, file.gates, file.privacy, file.split, file.history)
    digest = _digest(file, sources)
    return Config(file.window, sources, file.nightly, file.gold, lanes, *as_written, digest, text)


def read_config(path: Path) -> str:
    try:
        data = path.read_bytes()
        return decode_handwritten(data)
    except OSError as error:
        fix = "Run `goldcase init` to start a workspace, or name one with -C."
        raise ConfigError(f"cannot read {path}: {error.strerror}", fix) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{CONFIG_FILE}:{line} is not UTF-8", "Save it as UTF-8.") from None


def parse_source(
    name: str, table: dict[str, Any], kinds: Mapping[str, type[AnySource]]
) -> AnySource:
    kind = table.get("kind", "")
    if not isinstance(kind, str) or kind not in kinds:
        cause = f"{quote(kind)} is not a kind of source" if kind else "required, but not set"
        raise SettingError(("sources", name, "kind"), cause, suggest(str(kind), kinds))
    return validated(kinds[kind], table, "sources", name)


def validated(model: type[AnyTable], table: dict[str, Any], *prefix: str) -> AnyTable:
    try:
        return model.model_validate(table)
    except ValidationError as failure:
        error = failure.errors()[0]
    key = (*prefix, *_key_of(error["loc"]))
    if isinstance(inner := error.get("ctx", {}).get("error"), SettingError):
        raise SettingError(key + inner.key, inner.cause, inner.fix)
    if error["type"] == "missing":
        example = ', such as  [window] timezone = "UTC"' if key[0] == "window" else ""
        raise SettingError(key, "required, but not set", f"Add it{example}.")
    if error["type"] == "list_type" and key in _LISTS_OF_TABLES:
        raise SettingError(key, "it is a list of tables", f"Head each with  [[{'.'.join(key)}]]")
    wanted = re.sub(r"a valid dictionary.*", "a table", error["msg"]).replace("Input", "It")
    raise SettingError(key, f"{quote(error['input'])} is not allowed here", f"{wanted}.")


def _key_of(location: tuple[int | str, ...]) -> Iterator[str]:
    """Tables are numbered from 1. Other lists' places, and pydantic's type labels, are no keys."""
    for before, part in pairwise(("", *location)):
        if isinstance(part, int) and before in [key[-1] for key in _LISTS_OF_TABLES]:
            yield str(part + 1)
        elif isinstance(part, str) and not _TYPE_LABEL.match(part):
            yield part


def _line_of(key: tuple[str, ...], text: str) -> int | None:
    """The line that sets `key`, or the nearest table around it. tomllib keeps no positions."""
    best, best_depth, table = None, 0, ()  # type: tuple[int | None, int, tuple[str, ...]]
    seen: Counter[tuple[str, ...]] = Counter()
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(r"\s*\[+([^\]]+)\]", line):
            path = _key_path(header[1])
            seen[path] += 1
            for listed in _LISTS_OF_TABLES:
                if path[: len(listed)] == listed:
                    path = (*listed, str(seen[listed]), *path[len(listed) :])
            path = table = path or table
        else:
            path = table + _key_path(line.partition("=")[0])
        depth = min(len(path), len(key))
        if path[:depth] == key[:depth] and depth > best_depth:
            best, best_depth = number, depth
    return best


def _key_path(spelling: str) -> tuple[str, ...]:
    path: tuple[str, ...] = ()
    with suppress(tomllib.TOMLDecodeError):
        node = tomllib.loads(f"{spelling} = 0")
        while node:
            ((name, node),) = node.items()
            path += (name,)
    return path


def _digest(file: ConfigFile, sources: Mapping[str, SourceConfig]) -> str:
    # The end is left out because a build records the window that it resolved to.
    settings = file.model_dump(
        include={"window", "gold", "lanes", "privacy"}, exclude_defaults=True
    )
    if file.split.holdout:
        settings["holdout"] = file.split.holdout
    settings["window"].pop("end", None)
    settings["sources"] = [
        (name, source.model_dump(exclude={"nightly", "draft"}, exclude_defaults=True))
        for name, source in sources.items()
    ]
    return hashlib.sha256(json.dumps(settings, default=str).encode()).hexdigest()
