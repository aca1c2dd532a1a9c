"""Write blind label sheets, and import the filled ones."""
