"""Results as people read them: on a terminal, in Markdown, as CSV and as JSON."""
