"""What one compile keeps for the next. Nothing here imports polars, or is needed to be right."""
