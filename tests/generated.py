"""`make generate`: the files that are derived from the code. A test keeps them current."""

import json

from pydantic.json_schema import models_json_schema
from typer.main import get_command

from goldcase.cli.commands import app
from goldcase.compile.config import ConfigFile
from goldcase.compile.sources.kinds import KINDS
from goldcase.lanes.grading import Grade, JudgeScore
from goldcase.lanes.metrics import by_name, repeat_metric
from goldcase.lanes.registry import ALTERNATIVES, DOCUMENTED_FIELDS, LANES, LANES_OF_SCOPE
from goldcase_schemas import vocabulary as words
from goldcase_schemas.fields import APPROVAL_FIELDS, JUDGEMENT_FIELDS
from goldcase_schemas.runs import ONE_ROW_PER, RUN_TABLES
from goldcase_schemas.tables import TABLES
from goldcase_schemas.vocabulary import ERRORS, FORBIDDEN_FIELDS
from tests.support import CHECKOUT

DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
SHAPES = {
    "id": {"type": ["string", "number"]},
    "text": {"type": ["string", "number"]},
    "instant": {"type": ["string", "number"]},
    "flag": {"type": "boolean"},
    "number": {"type": "number"},
    "object": {"type": "object"},
    "texts": {"type": "array", "items": {"type": ["string", "integer"]}},
    "objects": {"type": "array", "items": {"type": "object"}},
    "any": {},
}
SHAPE_NAMES = {
    "id": "text",
    "instant": "time",
    "flag": "true or false",
    "texts": "list of text",
    "objects": "list of objects",
}


def config_schema():
    schema = ConfigFile.model_json_schema()
    for model in KINDS.values():
        own = model.model_json_schema()
        schema["$defs"] |= own.pop("$defs", {}) | {model.__name__: own}
    kinds = [{"$ref": f"#/$defs/{model.__name__}"} for model in KINDS.values()]
    schema["properties"]["sources"]["additionalProperties"] = {"oneOf": kinds}
    return DIALECT | schema | {"title": "goldcase.toml"}


def case_schema():
    properties = {}
    for name, field in DOCUMENTED_FIELDS.items():
        rule = {"enum": list(field.choices)} if field.choices else SHAPES[field.shape]
        parent, _, key = name.rpartition(".")
        holder = properties[parent].setdefault("properties", {}) if parent else properties
        holder[key] = {"description": field.meaning} | rule
    properties["candidate_snapshot"]["items"] = {
        "type": "object",
        "required": ["candidate_ref", "retrieved_at"],
    }
    return DIALECT | {
        "title": "A case with canonical field names",
        "description": "Each of $defs is what a lane needs of a case.",
        "type": "object",
        "required": ["case_id"],
        "properties": properties,
        "$defs": {
            name: {
                "allOf": [
                    needing("input", "input_text", "input_clues"),
                    *map(requirement, lane.requires),
                ]
            }
            for name, lane in LANES.items()
        },
    }


def prediction_schema():
    models = {name: lane.prediction for name, lane in LANES.items()} | {
        "judge": JudgeScore,
        "grader": Grade,
    }
    refs, schema = models_json_schema([(model, "validation") for model in models.values()])
    lanes = {lane: refs[model, "validation"] for lane, model in models.items()}
    return DIALECT | {
        "title": "A scorer's prediction",
        "description": "#/$defs/LANE is what that lane needs.",
        "anyOf": list(lanes.values()),
        "$defs": schema["$defs"] | lanes,
    }


def requirement(path):
    return needing(*filter(None, [path, ALTERNATIVES.get(path)]))


def needing(*paths):
    options = []
    for parent, _, key in (path.partition(".") for path in paths):
        inner = {"properties": {parent: {"required": [key]}}} if key else {}
        options.append({"required": [parent]} | inner)
    return options[0] if len(options) == 1 else {"anyOf": options}


def code(names):
    return ", ".join(f"`{name}`" for name in names)


def section(title, header, rows, level=2):
    lines = (f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
    return f"{'#' * level} {title}\n\n" + "\n".join(lines)


def glossary(title, word, meanings):
    return section(title, [word, "when"], ([f"`{name}`", text] for name, text in meanings.items()))


def metric_row(lane, metric):
    needs = f". Null if no answer has `{metric.needs}`" if metric.needs else ""
    better = "neither" if metric.is_neutral else "lower" if metric.lower_is_better else "higher"
    return [lane, f"`{metric.name}`", metric.kind, metric.over, metric.value + needs, better]


def field_section(title, fields):
    rows = (
        [f"`{name}`", code(at.choices) or SHAPE_NAMES.get(at.shape, at.shape), at.meaning]
        for name, at in fields.items()
    )
    return section(title, ["field", "values", "meaning"], rows)


def reference():
    lanes = (
        [
            f"`{name}`",
            lane.question,
            code(scope for scope, implied in LANES_OF_SCOPE.items() if name in implied),
            ", ".join(
                " or ".join(
                    f"`{option}`" for option in filter(None, [path, ALTERNATIVES.get(path)])
                )
                for path in lane.requires
            ),
        ]
        for name, lane in LANES.items()
    )
    tables = (
        [f"`{name}`", table.description, code(table.columns)] for name, table in TABLES.items()
    )
    run_tables = ([f"`{name}`", ONE_ROW_PER[name], code(RUN_TABLES[name])] for name in RUN_TABLES)
    metrics = [
        metric_row(f"`{name}`", metric)
        for name, lane in LANES.items()
        for metric in lane.metrics.values()
        if not metric.is_shared
    ]
    sections = [
        "# Reference\n\nWritten from the code by `make generate`.",
        section("Tables", ["table", "one row per", "columns"], tables),
        glossary("Rejected records", "reason", words.REJECTED_REASONS),
        glossary("Skipped records", "reason", words.SKIPPED_REASONS),
        glossary("Unreadable bundles", "bundle_status", words.BUNDLE_FAILURES),
        field_section("Case fields", DOCUMENTED_FIELDS),
        field_section("Judgements", JUDGEMENT_FIELDS),
        field_section("Approvals", APPROVAL_FIELDS),
        glossary("Standings", "standing", words.STANDINGS),
        glossary("Privacy findings", "kind", words.FINDINGS),
        glossary("Kinds of event", "status", words.KIND_STATUSES),
        section("Lanes", ["lane", "question", "claim_scope", "needs, beyond an input"], lanes),
        glossary("Reasons that block", "reason", words.BLOCKING_REASONS),
        glossary("Reasons for shadow", "reason", words.SHADOW_REASONS),
        section("Tables of runs", ["table", "one row per", "columns"], run_tables),
        section(
            "Metrics",
            ["lane", "metric", "kind", "over", "each case gives", "better"],
            [
                *metrics,
                *(
                    metric_row("any", metric)
                    for metric in (
                        *by_name().values(),
                        repeat_metric("pass@K"),
                        repeat_metric("pass^K"),
                    )
                ),
            ],
        ),
        glossary("Scorers' errors", "error", ERRORS),
        f"## Forbidden fields\n\n{code(FORBIDDEN_FIELDS)}",
        options(),
    ]
    return "\n\n".join(sections) + "\n"


def commands_of(group, prefix="goldcase"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_of(command, f"{prefix} {name}")
        else:
            yield f"{prefix} {name}", command


def option_rows(command):
    context = command.context_class(command)
    for usage, meaning in filter(None, (at.get_help_record(context) for at in command.params)):
        yield [cell.replace("|", "\\|") for cell in (f"`{usage}`", meaning)]


def options():
    root = get_command(app)
    sections = (
        section(f"`{name}`", ["option", "meaning"], option_rows(command), level=3)
        for name, command in [("goldcase", root), *commands_of(root)]
        if command.params
    )
    return "\n\n".join(["## Command options", *sections])


def generated_files():
    return {
        "schemas/json/config.schema.json": json.dumps(config_schema(), indent=2) + "\n",
        "schemas/json/case.schema.json": json.dumps(case_schema(), indent=2) + "\n",
        "schemas/json/prediction.schema.json": json.dumps(prediction_schema(), indent=2) + "\n",
        "docs/reference.md": reference(),
    }


if __name__ == "__main__":
    for name, content in generated_files().items():
        (CHECKOUT / name).write_text(content, encoding="utf-8")
