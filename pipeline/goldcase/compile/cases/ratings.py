"""Check people's ratings of outputs, and make the table `ratings` of them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import polars as pl

from goldcase.compile.cases.rating_standings import RatingStandings, count_only_the_latest
from goldcase.compile.population.ledger import Account
from goldcase.core.cells import as_text, cell_value
from goldcase.core.config.scoring import GraderConfig
from goldcase.core.config.tables import GoldConfig
from goldcase.core.json_values import decode
from goldcase.core.names import fold, quote, storable
from goldcase.core.outputs import output_sha256, question_sha256
from goldcase.core.privacy.scanner import Scanner
from goldcase.core.results import Row, Rows
from goldcase.read.files import RawFile
from goldcase.read.reader import Record
from goldcase.store.lock import Bindings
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
class RatingRules:
    gold: GoldConfig
    graders: Mapping[str, GraderConfig]


@dataclass(frozen=True)
class Ratings:
    table: pl.DataFrame
    set_aside: pl.DataFrame
    accounts: list[Account]
    warnings: list[str]
    bindings: Bindings


def checked_ratings(
    files: Sequence[RatingsFile],
    cases: pl.DataFrame,
    rules: RatingRules,
    known: Bindings,
    scanner: Scanner,
) -> Ratings:
    case_ids = dict(cases["pseudonym", "case_id"].iter_rows()) if files else {}
    standings = RatingStandings(cases if files else cases.clear(), rules.graders, known)
    rows, set_aside, accounts, warnings = Rows(), Rows(), [], []
    for rated in files:
        file = rated.file
        own, lost = _rows_of(rated, case_ids, rules, scanner)
        for number, (typed, reason, detail) in sorted(lost.items()):
            place = {"source": file.source, "file": file.name, "row": number, "record_id": typed}
            why = {"reason": reason, "detail": scanner.masked(detail), "created_at": None}
            set_aside.append(place | why)
        if rejected := [number for number in sorted(lost) if number not in rated.left_out]:
            _, reason, detail = lost[rejected[0]]
            warnings.append(f"{file.places(rejected)} was rejected as {reason}: {detail}")
        warnings += standings.set_stale_aside(own, file)
        if rated.is_random:
            warnings += standings.check_sample(own, file, has_rejected=bool(rejected))
        rows += own
        read = len(rated.records) + len(rated.left_out)
        reasons = Counter(reason for _, reason, _ in lost.values())
        accounts.append(
            Account(file.source, "ratings", file.name, rated.sha256, read, None, len(own), reasons)
        )
    count_only_the_latest(rows)
    table = frame_of(
        "ratings", [{name: row.get(name) for name in dtypes("ratings")} for row in rows]
    )
    return Ratings(table, frame_of("rejected", set_aside), accounts, warnings, standings.bindings)


def _rows_of(
    rated: RatingsFile, case_ids: Mapping[str | None, str], rules: RatingRules, scanner: Scanner
) -> tuple[Rows, dict[int, tuple[str | None, str, str]]]:
    """Return a file's sound rows, and the case, reason and detail of each other one, by its row."""
    file, rows = rated.file, Rows()
    lost: dict[int, tuple[str | None, str, str]] = {
        row: (None, *why) for row, why in rated.left_out.items()
    }
    for record in rated.records:
        typed = scanner.pseudonym(_text(record.values, "case_id") or "") or None
        try:
            if record.fault:
                lost[record.row] = None, "malformed_row", record.fault
            elif typed and typed not in case_ids:
                lost[record.row] = typed, "unknown_case", "no catalog has a case with this id"
            else:
                row = _rating(record.values, file, rules) if typed else _sample(record.values)
                named = scanner.masked({name: row.get(name) for name in ("grader", "labeller")})
                place = {"source": file.source, "file": file.name, "row": record.row}
                about = {"case_id": case_ids.get(typed), "is_random": rated.is_random}
                rows.append(place | about | row | named)
        except ValueError as error:
            lost[record.row] = typed, "invalid_value", str(error)
    return rows, lost


def _rating(values: Row, file: RawFile, rules: RatingRules) -> Row:
    """Return a row's columns. One without a value says that its case is in the sample."""
    row: Row = {"grader": _required(values, "grader"), "is_counted": False}
    if (given := values.get("value")) is None or not str(given).strip():
        return row
    value = cell_value(_FLAG, cell_value(_NUMBER, given))
    if not (isinstance(value, int | float) and abs(value) <= 1e18):
        raise ValueError(f"its value {quote(given, 40)} is neither a number nor yes or no")
    question = _hash(values, "question_sha256")
    grader = rules.graders.get(row["grader"])
    # An answer to an earlier question is stale, whatever its scale was.
    if grader and question in (None, question_sha256(grader)):
        low, high = min(grader.scale or [0]), max(grader.scale or [1])
        if not low <= value <= high:
            scale = f"graders.{row['grader']}.scale"
            raise ValueError(f"its value {value:g} is outside {scale}, which is {low} to {high}")
    labeller, kind = _required(values, "labeller"), fold(_text(values, "labeller_kind") or "human")
    if kind not in ("human", "model"):
        raise ValueError(f"its labeller_kind {quote(kind)} is neither human nor model")
    return row | {
        "labeller": labeller,
        "value": float(value),
        "prediction_sha256": _hash(values, "prediction_sha256")
        or _hash_of_prediction(values, file),
        "input_sha256": _hash(values, "input_sha256"),
        "question_sha256": question,
        "rated_at": _time(values),
        "is_counted": rules.gold.is_independent(labeller)
        and (kind == "human" or rules.gold.allow_model_labels),
    }


def _time(values: Row) -> datetime | None:
    if not (text := _text(values, "rated_at")):
        return None
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"its rated_at {quote(text, 40)} is not an ISO 8601 time") from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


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
