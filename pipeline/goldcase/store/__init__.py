"""Builds on disk: drafts, the manifest, the audit, atomic publishing and verification."""
