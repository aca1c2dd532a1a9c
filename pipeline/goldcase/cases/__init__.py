"""Catalog rows to cases: mapping, overlays, validation, hashes and readiness."""
