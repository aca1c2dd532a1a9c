"""Bytes to text records with their row numbers. One file a format; nothing here knows cases."""
