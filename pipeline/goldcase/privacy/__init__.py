"""Find personal data and secrets, and keep them out of whatever goldcase writes."""
