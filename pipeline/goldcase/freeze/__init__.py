"""Ask a provider for the candidates of cases, and keep them as frozen snapshots."""
