"""Show a judge's figure beside people's, in a score or a comparison."""

from collections.abc import Iterator

from goldcase.core.names import counted
from goldcase.core.results import Row, Rows
from goldcase.report.figures import cut, number
from goldcase.report.layout import Element, Heading, Table, table_of

_CASES_SHOWN = 10
_FIGURES = {"raw": "the judge alone", "human": "people alone", "calibrated": "calibrated"}


def calibration_sections(rows: Rows, *, is_change: bool = False) -> Iterator[Element]:
    for row in rows:
        what = f"the change in {row['grader']}" if is_change else row["grader"]
        yield Heading(f"Calibration of {what} ({row['lane']}, {row['provenance']})")
        if row["calibrated"] is not None:
            cells = [_figure(row, name, is_change) for name in _FIGURES]
            yield Table(["by", "change" if is_change else "value", "95% interval"], cells)
        yield _sample_sentence(row)
        if row.get("ratings"):
            yield from _agreement(row)


def _figure(row: Row, name: str, is_signed: bool) -> list[str]:
    ends = [number(row.get(f"{name}_ci_{end}"), is_signed) for end in ("low", "high")]
    return [_FIGURES[name], number(row[name], is_signed), " to ".join(filter(None, ends))]


def _sample_sentence(row: Row) -> str:
    if not row["sampled"]:
        return "These ratings are of no random sample, so they correct nothing."
    sample = f"The random sample has {counted(row['sampled'], 'case')}"
    if row["lacking"]:
        return f"{sample}, and {counted(row['lacking'], 'output')} in it still to rate."
    if row["calibrated"] is None:
        return f"{sample}, but the judge gave no value for some cases."
    width, more = f"an interval {row['width']:g} wide", row["more_ratings"]
    if more is None:
        return f"{sample}. Even rating every case would not give {width}."
    if not more:
        return f"{sample}, which is enough for {width}."
    return f"{sample}. For {width}, rate about {more:,} more."


def _agreement(row: Row) -> Iterator[Element]:
    counts = {(cell["judge"], cell["people"]): cell["ratings"] for cell in row["confusion"]}
    of_judge, of_people = (sorted(set(values)) for values in zip(*counts, strict=True))
    agreed = sum(count for (judge, people), count in counts.items() if judge == people)
    kappa = "" if row["kappa"] is None else f"; kappa is {row['kappa']:.2f}"
    yield f"The judge agrees with {agreed:,} of {counted(row['ratings'], 'rating')}{kappa}."
    yield Table(
        ["people", *(f"judge {judge:g}" for judge in of_judge)],
        [
            [f"{people:g}", *(f"{counts.get((judge, people), 0):,}" for judge in of_judge)]
            for people in of_people
        ],
    )
    if differing := row["differing"]:
        shown = (case | {"answer": cut(case["answer"], 60)} for case in differing[:_CASES_SHOWN])
        yield "Where they differ:"
        yield table_of(shown, "case_id", "judge", "people", "answer")
        if len(differing) > _CASES_SHOWN:
            yield f"And {len(differing) - _CASES_SHOWN:,} more, in --format json."
