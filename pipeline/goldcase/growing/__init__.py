"""The commands that grow gold. Each adds a file, and alters none that is there."""
