"""The tables of goldcase.toml, as frozen pydantic models."""
