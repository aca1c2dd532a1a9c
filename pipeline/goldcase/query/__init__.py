"""DuckDB: the readiness views, and read-only queries of a build."""
