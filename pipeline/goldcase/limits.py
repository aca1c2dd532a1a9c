"""The largest input that goldcase takes. docs/files.md states each."""

MIB = 1 << 20

RECORD_BYTES = 32 * MIB  # a line, or a CSV record that runs over several
DOCUMENT_BYTES = 256 * MIB  # a JSON or Markdown file, which has to be read whole
BUNDLE_BYTES = 32 * MIB
JSON_DEPTH = 100  # of a catalog's record, or a prediction
LOG_BYTES = MIB  # of what a scorer prints, the most that a run keeps
REPEATS = 1_000
JOBS = 128
