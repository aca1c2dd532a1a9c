"""Turn catalog rows, overlays, judgements and approvals into the tables of cases."""
