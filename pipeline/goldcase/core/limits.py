"""Set the limits on the size of input. docs/files.md lists them."""

MIB = 1 << 20

RECORD_BYTES = 32 * MIB  # a line, or a CSV or JSON record that runs over several
DOCUMENT_BYTES = 256 * MIB  # YAML, Markdown or JSON by columns, which have to be read whole
BUNDLE_BYTES = 32 * MIB
JSON_DEPTH = 100  # nesting in a catalog's record, a YAML record or a prediction
EXPORT_DEPTH = 1_000  # nesting in an export's JSON, where only a few values are extracted
COLUMNS = 20_000
UNPACKED_BYTES = 256 * MIB  # what any gzip file or workbook may unpack to
UNPACKED_RATIO = 100  # and beyond that, how many times its own size
SHEET_CELLS = 25_000_000  # rows times columns, since a sheet is loaded as one block
YAML_ALIAS_BYTES = 64 * MIB  # what a file's aliases may expand to, in all
LOG_BYTES = MIB  # how much of a scorer's printed output a run keeps
ALLOWED_VALUES = 1_000  # how many values goldcase.lock keeps for one allowance
REPEATS = 1_000
JOBS = 128
