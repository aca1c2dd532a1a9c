"""Read records from Markdown tables, headings and lists."""
