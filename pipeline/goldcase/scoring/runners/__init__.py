"""The ways to get predictions: a Python function, a command, a file, or the snapshot."""
