"""goldcase.toml as typed, frozen models."""
