"""Timed records to a population: the window, duplicates, bundles and the ledger."""
