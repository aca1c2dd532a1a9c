"""Correct a model judge's figures with people's ratings of a random sample."""
