"""The builds that are kept: naming them, comparing them, and letting them go."""
