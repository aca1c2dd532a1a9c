"""The nightly job: limits on the newest exports, and what changed since the last build."""
