"""The files that `goldcase init` writes."""
