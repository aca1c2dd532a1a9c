"""Find and mask personal data and secrets in text, JSON values and columns."""
