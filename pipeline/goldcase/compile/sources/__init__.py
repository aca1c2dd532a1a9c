"""Read each kind of source that goldcase.toml can declare."""
