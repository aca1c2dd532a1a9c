"""Serve the app in which people label cases, rule on disputes, approve cases and rate outputs."""
