"""Draft cases from production tasks."""
