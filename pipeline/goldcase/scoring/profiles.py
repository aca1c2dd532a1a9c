"""List, save, apply, export and import the profiles of a scorer's tunable params."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from goldcase.compile.config import Config
from goldcase.core.config.tunable import Tunable, check_tuning, is_same
from goldcase.core.data_formats import plain
from goldcase.core.errors import ConfigError
from goldcase.core.names import fold, is_text, listing, quote, suggest
from goldcase.core.results import Profile
from goldcase.store import profiles as store
from goldcase.store.profiles import DEFAULT, ExportedProfile, ScorerProfiles

_LONGEST_NAME = 100


@dataclass(frozen=True)
class Profiles:
    """Reads and edits the profiles of one scorer."""

    root: Path
    scorer: str
    tunable: Mapping[str, Tunable]

    @classmethod
    def of(cls, root: Path, config: Config, scorer: str | None) -> "Profiles":
        names = tunable_scorers(config)
        if scorer is None and len(names) > 1:
            raise ConfigError(f"{listing(names)} each have profiles", "Name one with --scorer.")
        if scorer is not None and scorer not in names:
            cause = f"{quote(scorer)} is not a scorer with tunable params"
            raise ConfigError(cause, suggest(scorer, names))
        name = scorer or names[0]
        return cls(root, name, config.scorers[name].tunable)

    def all(self) -> list[Profile]:
        saved = self._read_saved()
        return [self._profile(saved, name) for name in saved.all]

    def get(self, name: str | None) -> Profile:
        """Return the named profile, or else the active one, without checking its ranges."""
        saved = self._read_saved()
        return self._profile(saved, saved.active if name is None else name)

    def usable(self, name: str | None) -> Profile:
        profile = self.get(name)
        self._check_profile(profile)
        return profile

    def _check_profile(self, profile: Profile, replaced: Collection[str] = ()) -> None:
        kept = {key: value for key, value in profile.overrides.items() if key not in replaced}
        try:
            self.check(f"the profile {quote(profile.name)}", kept)
        except ConfigError as error:
            cause, fix = error.args
            raise ConfigError(
                cause, f"{fix} `goldcase profile apply {DEFAULT}` resets all."
            ) from None

    def save(self, name: str, params: Mapping[str, Any], force: bool) -> Profile:
        """Save a profile that has `params` laid over the active profile's overrides."""
        self.check("--param", params)
        active = self.get(None)
        self._check_profile(active, replaced=params)
        return self.add(name, active.overrides | dict(params), force)

    def apply(self, name: str) -> Profile:
        with store.editing_profiles(self.root) as stored:
            stored.scorers.setdefault(self.scorer, ScorerProfiles()).active = self.usable(name).name
        return self.get(name)

    def exported(self, name: str | None) -> ExportedProfile:
        profile = self.get(name)
        return ExportedProfile(scorer=self.scorer, name=profile.name, params=profile.overrides)

    def add(self, name: str, overrides: Mapping[str, Any], force: bool) -> Profile:
        if (
            not (name.strip() == name != "" and name.isprintable() and is_text(name))
            or len(name) > _LONGEST_NAME
        ):
            raise ConfigError(f"{quote(name)} cannot name a profile", "Use a word or a few.")
        if fold(name) == DEFAULT:
            raise ConfigError(f"the profile {DEFAULT} is built in", "Give this one another name.")
        with store.editing_profiles(self.root) as stored:
            saved = stored.scorers.setdefault(self.scorer, ScorerProfiles())
            if saved.profiles.get(name, overrides) != overrides and not force:
                cause = f"{self.scorer} has another profile named {quote(name)}"
                raise ConfigError(cause, "Choose a new name, or replace it with --force.")
            saved.profiles[name] = plain(dict(overrides))
        return self.get(name)

    def _read_saved(self) -> ScorerProfiles:
        return store.read_profiles(self.root).scorers.get(self.scorer, ScorerProfiles())

    def check(self, where: str, params: Mapping[str, Any]) -> None:
        check_tuning(where, self.scorer, self.tunable, params)

    def _profile(self, saved: ScorerProfiles, name: str) -> Profile:
        if name not in saved.all:
            raise ConfigError(
                f"{self.scorer} has no profile {quote(name)}", suggest(name, saved.all)
            )
        overrides = saved.all[name]
        params = [
            {"param": key, "value": overrides.get(key, tunable.default), "default": tunable.default}
            | {"range": tunable.range, "about": tunable.about}
            for key, tunable in self.tunable.items()
        ]
        return Profile(self.scorer, name, name == saved.active, overrides, plain(params))


def tunable_scorers(config: Config) -> list[str]:
    names = [name for name, scorer in config.scorers.items() if scorer.tunable]
    if not names:
        fix = (
            "Declare some:  tunable.weight = { default = 0.5, min = 0, max = 1 }  in [scorers.NAME]"
        )
        raise ConfigError("no scorer has tunable params, so there are no profiles", fix)
    return names


def import_profile(
    root: Path, config: Config, file: Path, name: str | None, scorer: str | None, force: bool
) -> Profile:
    exported = store.read_json(ExportedProfile, file, "Make one with `goldcase profile export`.")
    profiles = Profiles.of(root, config, scorer or exported.scorer)
    profiles.check(file.name, exported.params)
    return profiles.add(name or exported.name or file.stem, exported.params, force)


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    return [name for name in after if name not in before or not is_same(before[name], after[name])]
