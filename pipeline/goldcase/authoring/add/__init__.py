"""The `add` command, which is the only code that guesses what a column means."""
