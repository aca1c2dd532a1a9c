"""One module for each lane, with all that is particular to it."""
