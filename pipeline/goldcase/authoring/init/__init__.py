"""The `init` command and the files that it writes."""
