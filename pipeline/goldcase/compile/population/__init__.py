"""Apply the window to timed records, and account for each of them in the ledger."""
