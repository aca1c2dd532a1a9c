import pytest

from goldcase import ConfigError, InputError

WINDOW = '[window]\ntimezone = "UTC"\n'
EXPORT = WINDOW + '[sources.s]\nkind = "export"\npath = "raw/a.csv"\n'
CATALOG = EXPORT.replace("export", "catalog")
SCORER = WINDOW + "[scorers.x]\n"
GATE = WINDOW + '[[gates]]\nlane = "ranking"\n'
ALLOW = '[[privacy.allow]]\ncase_id = "c"\nfield = "note"\n'


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("", "window: required"),
        ("[window\n", "not valid TOML.*line 1"),
        (WINDOW + "dayz = 3", r'toml:3: window.dayz: unknown key\n.*"days"'),
        (WINDOW + "[splits]\nholdout = 0.2", "toml:3: splits: unknown key"),
        (WINDOW + "[split]\nholdout = 20", "toml:4: split.holdout: .20. is not allowed"),
        (WINDOW + ALLOW + 'reason = "x"\n' + ALLOW, "toml:7: privacy.allow.2.reason: required"),
        (WINDOW + ALLOW + 'reason = " "', "toml:6: privacy.allow.1.reason: it is blank"),
        (WINDOW + 'days = "30"', 'toml:3: window.days: "30" is not allowed'),
        (WINDOW + "days = 3\nstart = 2026-01-01", "window.start: days already sets"),
        (WINDOW + 'end = "soon"', r'window.end: "soon" is not a date.*\n.*"latest"'),
        (WINDOW.replace("UTC", "Asia/Shangai"), r'is not a time zone\n.*"Asia/Shanghai"'),
        (WINDOW + "[nightly]\nmax_leaked_rate = 5", "toml:4: nightly.max_leaked_rate"),
        (WINDOW + '[lanes.x]\nlike = "rank"', 'Did you mean "ranking"'),
        (WINDOW + '[lanes.ranking]\nlike = "ranking"', "built in"),
        (SCORER + 'pyton = "a:b"', r'toml:4: scorers.x.pyton: unknown key\n.*"python"'),
        (SCORER + 'python = "a.py"', "does not name a function"),
        (SCORER, "exactly one of python, command and predictions"),
        (SCORER + 'python = "a:b"\ncommand = ["c"]', "exactly one of"),
        (SCORER + "command = []", r"toml:4: scorers.x.command: \[\] is not allowed"),
        (SCORER + 'command = "c"\ninterpreter = "p"', "toml:5: .*no effect beside command"),
        (SCORER + 'python = "a:b"\nrev_paths = "src"', "needs a revision"),
        (SCORER + 'python = "a:b"\nlanes = "rankng"', 'Did you mean "ranking"'),
        (GATE + GATE[len(WINDOW) :] + "min.top = 1", r'toml:7: gates.2.min.top: .*\n.*"top1"'),
        (GATE + "min = { top1 = 90 }", "90 is not a rate"),
        (GATE + "max = { mrr = nan }", "gates.1.max.mrr"),
        (GATE + "min_cases = 0", "gates.1.min_cases"),
        (GATE + 'provenance = "synth"', 'Did you mean "synthetic"'),
        (GATE + 'source = "gone"', "is not a source"),
        (WINDOW + '[gates]\nlane = "ranking"', r"\[\[gates\]\]"),
        (EXPORT.replace("export", "exports"), r'toml:4: sources.s.kind.*\n.*"export"'),
        (EXPORT + "keep_column = []", r'toml:6: sources.s.keep_column.*\n.*"keep_columns"'),
        (EXPORT + 'columns = { taskid = "id" }', r'sources.s.columns.taskid.*\n.*"task_id"'),
        (EXPORT + 'bundles = { path = "x", require = [] }', r"sources.s.bundles.require: unknown"),
        (EXPORT + 'bundles.declared = { column = "c", map = { a = "expird" } }', '"expired"'),
        (EXPORT + 'bundles.where = { a = "b" }', "no file to check"),
        (EXPORT + 'timezone = "Asia/Beijing"', "Asia/Shanghai"),
        (EXPORT + 'encoding = "klingon"', "not a text encoding"),
        (EXPORT + 'delimiter = ";;"', "cannot be a delimiter"),
        (EXPORT + 'time_format = "%H:%M"', "not a usable format"),
        (EXPORT + 'time_format = "%Y-%m-%d %Q"', "not a usable format"),
        (EXPORT.replace("raw/", "../"), "not a path within the workspace"),
        (CATALOG + "strata = []", "sources.s.strata: unknown key"),
        (CATALOG + 'columns.gold = "g"', "sources.s.columns.gold: not a case field"),
        (CATALOG + 'defaults.claim_scope = "identty"', 'Did you mean "identity"'),
        (CATALOG + 'defaults.adjudication = { ownr = "x" }', '"adjudication.owner"'),
        (CATALOG + 'values.expected_action = { a = "asks" }', 'Did you mean "ask"'),
    ],
)
def test_a_wrong_setting_is_named_with_its_line_and_fix(bench, toml, message):
    with pytest.raises(ConfigError, match=message):
        bench.configure(toml).compile()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows(bench, encoding):
    bench.write("raw/a.csv", "case_id\n1\n")
    toml = CATALOG.replace('"raw/a.csv"', r"'.\raw\a.csv'").replace("\n", "\r\n")
    assert bench.configure(toml.encode(encoding)).compile().ledger[0]["file"] == "raw/a.csv"


def test_no_match_is_an_error_unless_the_source_is_optional(bench):
    with pytest.raises(InputError, match=r'no file matches "raw/a\.csv"'):
        bench.configure(CATALOG).compile()
    assert bench.configure(CATALOG + "optional = true").compile().ledger == []


def test_globs_that_overlap_read_a_file_once_and_pass_over_lock_files(bench):
    bench.write("raw/a.csv", "case_id\n1\n")
    bench.write("raw/~$a.csv", b"\x05owner")
    workspace = bench.configure(CATALOG.replace('"raw/a.csv"', '["raw/**/*.csv", "raw/a.*"]'))
    assert [entry["file"] for entry in workspace.compile().ledger] == ["raw/a.csv"]
