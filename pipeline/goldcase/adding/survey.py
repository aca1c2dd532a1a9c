"""Look at a file that no source describes yet: its parts, their columns, and its tool."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from goldcase.adding.words import TELLING_COLUMNS, WORDS, bare, named
from goldcase.config.presets import PRESETS, Preset
from goldcase.errors import InputError
from goldcase.names import fold, listing
from goldcase.read.files import RawFile
from goldcase.read.formats import open_reader, reader_class
from goldcase.read.paths import routes
from goldcase.read.reader import Reader, Record
from goldcase.read.samples import Samples, columns_of, is_named_as_time, time_columns

PART_KEYS = ("sheet", "records")

_RECORDS = 1_000
_RECORDS_WITH_SIGNS = 50
_USEFUL = 2
# A part of a heading, or the name that a reader made up for a blank or repeated one.
_NO_COLUMN = re.compile(r"^heading\.|\(column [0-9]+\)$")


@dataclass(frozen=True)
class Survey:
    settings: dict[str, Any]  # those that it was read with, beyond the user's own
    reader: Reader
    records: list[Record]  # the first sound ones
    zone: str

    @property
    def file(self) -> RawFile:
        return self.reader.file

    @cached_property
    def samples(self) -> Samples:
        return columns_of(self.records)

    @cached_property
    def own_columns(self) -> list[str]:
        groups = [*self.reader.headers, *(list(record.values) for record in self.records)]
        return list(
            dict.fromkeys(name.strip() for group in groups for name in group if name.strip())
        )

    @cached_property
    def columns(self) -> list[str]:
        """With the dotted paths into them, and what Markdown has around them."""
        return list(dict.fromkeys([*self.own_columns, *self.samples]))

    @cached_property
    def times(self) -> list[str]:
        """The columns that could be the time. Paths count only where no outer column could."""
        found = time_columns(self.samples, self.zone, self.file.config.time_format)
        found = [name for name in found if not _NO_COLUMN.search(name)]
        # Digits alone may as well be an account or an order.
        surer = [name for name in found if is_named_as_time(name) or not self._is_digits(name)]
        found = surer or found
        return [name for name in found if name in self.own_columns] or found

    @property
    def has_gold(self) -> bool:
        prefixes = tuple(map(bare, WORDS.gold_prefixes))
        return any(bare(name).startswith(prefixes) for name in self.own_columns)

    @property
    def inputs(self) -> list[str]:
        fields = ("input_text", "input_clues", "input_clues.name")
        return named(self.columns, [word for field in fields for word in WORDS.of(field)])

    @property
    def merit(self) -> int:
        """One for an id, and one for a time or a part of a case."""
        ids = named(self.own_columns, [*WORDS.ids, *WORDS.maybe_ids, *WORDS.of("case_id")])
        has_id = bool(ids) or (self.has_gold and bool(self.inputs))
        return has_id + bool(self.times or self.has_gold or self.inputs)

    def has(self, name: str) -> bool:
        return fold(name) in map(fold, self.columns)

    def values(self, name: str) -> list[str]:
        key = next((key for key, inner in routes(name, self.samples) if not inner), None)
        return self.samples[key] if key else []

    def with_settings(self, settings: dict[str, Any]) -> "Survey":
        config = self.file.config.model_copy(update=dict.fromkeys(self.settings) | settings)
        return _survey(replace(self.file, config=config), settings, self.zone)

    def _is_digits(self, name: str) -> bool:
        return self.samples[name][0].strip().isdigit()


def survey_file(
    file: RawFile, given: Mapping[str, Any], zone: str
) -> tuple[list[Survey], list[str]]:
    """Each sheet or list that holds records, and a note of the sheets that do not."""
    parts = [{}] if given.keys() & PART_KEYS else reader_class(file).parts(file)
    surveys: list[Survey] = []
    errors: list[InputError] = []
    for part in parts:
        try:
            surveys.append(
                _survey(replace(file, config=file.config.model_copy(update=part)), part, zone)
            )
        except InputError as error:
            errors.append(error)
        if surveys and not part and _rank(surveys[0]) == (_USEFUL, True):
            break
    if not surveys:
        raise errors[0]
    best = _outermost([at for at in surveys if _rank(at) == max(map(_rank, surveys))])
    best = best if best[0].merit else best[:1]
    left = [part["sheet"] for part in parts if "sheet" in part]
    left = [name for name in left if {"sheet": name} not in [survey.settings for survey in best]]
    notes = [f"Sheets left out: {listing(left)}. --set sheet=NAME adds one"] if left else []
    return [survey if "preset" in given else _with_preset(survey) for survey in best], notes


def _survey(file: RawFile, settings: dict[str, Any], zone: str) -> Survey:
    reader = open_reader(file, TELLING_COLUMNS)
    records = [record for record in islice(reader.records(), _RECORDS) if not record.fault]
    return Survey(settings, reader, records, zone)


def _rank(survey: Survey) -> tuple[int, bool]:
    """A wrapper with an id and a date of its own must not beat the list inside it."""
    return survey.merit, len(survey.records) > 1 or "sheet" in survey.settings


def _outermost(surveys: list[Survey]) -> list[Survey]:
    paths = [survey.settings.get("records") for survey in surveys]
    if not surveys[0].settings:
        return surveys[:1]
    return [
        survey
        for survey, path in zip(surveys, paths, strict=True)
        if not any(path and other and path.startswith(f"{other}.") for other in paths)
    ]


def _with_preset(survey: Survey) -> Survey:
    name = next((name for name, preset in PRESETS.items() if _is_from(survey, preset)), None)
    if not name:
        return survey
    # Left to the preset, tomorrow's file may have any of the tool's layouts.
    if PRESETS[name].records and "records" in survey.settings:
        with suppress(InputError):
            if (whole := survey.with_settings({"preset": name})).records == survey.records:
                return whole
    return survey.with_settings({"preset": name} | survey.settings)


def _is_from(survey: Survey, preset: Preset) -> bool:
    if any(set(signs) <= set(survey.columns) for signs in preset.sign_columns):
        return True
    if preset.sign_name and re.search(preset.sign_name, survey.file.path.name):
        return True
    cells = (cell for values in survey.samples.values() for cell in values[:_RECORDS_WITH_SIGNS])
    sign = preset.sign_cell if survey.reader.FORMAT in ("CSV", "XLSX") else None
    return bool(sign and any(re.search(sign, text) for text in (*survey.columns, *cells)))
