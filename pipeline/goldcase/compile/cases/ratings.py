"""Check people's ratings of outputs, and make the table `ratings` of them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import polars as pl

from goldcase.compile.population.ledger import Account
from goldcase.core.cells import as_text, cell_value
from goldcase.core.config.tables import GoldConfig
from goldcase.core.json_values import decode
from goldcase.core.names import fold, quote, storable
from goldcase.core.outputs import output_sha256
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.results import Row, Rows
from goldcase.read.files import RawFile
from goldcase.read.reader import Record
from goldcase_schemas.fields import Field
from goldcase_schemas.tables import dtypes, frame_of

_FLAG, _NUMBER = Field("value", "flag", "a rating"), Field("value", "number", "a rating")


@dataclass(frozen=True)
class RatingsFile:
    file: RawFile
    sha256: str
    records: list[Record]  # with the source's `columns` and `defaults` applied
    left_out: Mapping[int, tuple[str, str]]  # rows that are no records, such as totals
    is_random: bool


@dataclass(frozen=True)
class Ratings:
    table: pl.DataFrame
    set_aside: pl.DataFrame
    accounts: list[Account]
    warnings: list[str]


def checked_ratings(
    files: Sequence[RatingsFile], cases: pl.DataFrame, gold: GoldConfig, scanner: Scanner
) -> Ratings:
    case_ids = dict(cases["pseudonym", "case_id"].iter_rows()) if files else {}
    rows, set_aside, accounts, warnings = Rows(), Rows(), [], []
    for rated in files:
        file = rated.file
        lost: dict[int, tuple[str | None, str, str]] = {
            row: (None, *why) for row, why in rated.left_out.items()
        }
        place = {"source": file.source, "file": file.name}
        before = len(rows)
        for record in rated.records:
            typed = scanner.pseudonym(_text(record.values, "case_id") or "") or None
            try:
                if record.fault:
                    lost[record.row] = None, "malformed_row", record.fault
                elif typed and typed not in case_ids:
                    lost[record.row] = typed, "unknown_case", "no catalog has a case with this id"
                else:
                    row = _rating(record.values, file, gold) if typed else _sample(record.values)
                    named = scanner.masked({name: row.get(name) for name in ("grader", "labeller")})
                    about = {
                        "row": record.row,
                        "case_id": case_ids.get(typed),
                        "is_random": rated.is_random,
                    }
                    rows.append(dict.fromkeys(dtypes("ratings")) | place | about | row | named)
            except ValueError as error:
                lost[record.row] = typed, "invalid_value", str(error)
        for number, (typed, reason, detail) in sorted(lost.items()):
            why = {"reason": reason, "detail": scanner.masked(detail), "created_at": None}
            set_aside.append(place | {"row": number, "record_id": typed} | why)
        if rejected := [number for number in sorted(lost) if number not in rated.left_out]:
            _, reason, detail = lost[rejected[0]]
            warnings.append(f"{file.places(rejected)} was rejected as {reason}: {detail}")
        read, reasons = (
            len(rated.records) + len(rated.left_out),
            Counter(why[1] for why in lost.values()),
        )
        accounts.append(
            Account(
                file.source,
                "ratings",
                file.name,
                rated.sha256,
                read,
                None,
                len(rows) - before,
                reasons,
            )
        )
    return Ratings(frame_of("ratings", rows), frame_of("rejected", set_aside), accounts, warnings)


def _rating(values: Row, file: RawFile, gold: GoldConfig) -> Row:
    """Return a row's columns. One without a value says that its case is in the sample."""
    row: Row = {"grader": _required(values, "grader"), "is_counted": False}
    if (given := values.get("value")) is None or not str(given).strip():
        return row
    value = cell_value(_FLAG, cell_value(_NUMBER, given))
    if not (isinstance(value, int | float) and abs(value) <= 1e18):
        raise ValueError(f"its value {quote(given, 40)} is neither a number nor yes or no")
    labeller, kind = _required(values, "labeller"), fold(_text(values, "labeller_kind") or "human")
    if kind not in ("human", "model"):
        raise ValueError(f"its labeller_kind {quote(kind)} is neither human nor model")
    return row | {
        "labeller": labeller,
        "value": float(value),
        "prediction_sha256": _hash(values, "prediction_sha256")
        or _hash_of_prediction(values, file),
        "input_sha256": _hash(values, "input_sha256"),
        "is_counted": gold.is_independent(labeller)
        and (kind == "human" or gold.allow_model_labels),
    }


def _sample(values: Row) -> Row:
    """Return the columns of a row that stands for every family whose lot is up to `share`."""
    seed, share = values.get("seed"), values.get("share")
    if not (
        type(seed) is int
        and abs(seed) < 2**63
        and isinstance(share, int | float)
        and 0 <= share <= 1
    ):
        raise ValueError("it has no case_id")
    return {
        "grader": _required(values, "grader"),
        "is_counted": False,
        "seed": seed,
        "share": float(share),
    }


def _hash_of_prediction(values: Row, file: RawFile) -> str:
    if (prediction := values.get("prediction")) is None:
        raise ValueError("it has neither the prediction that was rated nor its prediction_sha256")
    if not file.has_json_values and str(prediction).lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            prediction = decode(prediction)
    return output_sha256(prediction)


def _hash(values: Row, name: str) -> str | None:
    if (typed := _text(values, name)) and not re.fullmatch("[0-9a-f]{64}", fold(typed)):
        raise ValueError(f"{name}: {quote(typed, 20)} is not a SHA-256")
    return typed and fold(typed)


def _required(values: Row, name: str) -> str:
    if not (text := _text(values, name)):
        raise ValueError(f"it has no {name}")
    return text


def _text(values: Row, name: str) -> str | None:
    return storable(as_text(values.get(name)) or "").strip() or None
