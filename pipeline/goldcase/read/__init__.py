"""Turn the bytes of each file format into text records with their row numbers."""
