"""Have graders give each prediction a value, and reuse the values that were paid for."""
