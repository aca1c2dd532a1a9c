"""The largest input that goldcase takes. docs/files.md states each."""

MIB = 1 << 20

RECORD_BYTES = 32 * MIB  # a line, or a CSV or JSON record that runs over several
DOCUMENT_BYTES = 256 * MIB  # YAML, Markdown or JSON by columns, which have to be read whole
BUNDLE_BYTES = 32 * MIB
JSON_DEPTH = 100  # of a catalog's record, a YAML record or a prediction
EXPORT_DEPTH = 1_000  # of an export's JSON, of which only a few values are ever built
COLUMNS = 20_000
UNPACKED_BYTES = 256 * MIB  # what any gzip file or workbook may unpack to
UNPACKED_RATIO = 100  # and beyond that, how many times its own size
SHEET_CELLS = 25_000_000  # rows times columns, since a sheet is loaded as one block
YAML_ALIAS_BYTES = 64 * MIB  # what a file's aliases may expand to, in all
LOG_BYTES = MIB  # of what a scorer prints, the most that a run keeps
ALLOWED_VALUES = 1_000  # that goldcase.lock keeps for one allowance
REPEATS = 1_000
JOBS = 128
