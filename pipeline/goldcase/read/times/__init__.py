"""Parse text into instants."""
