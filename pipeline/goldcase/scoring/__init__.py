"""Ask a scorer about the ready cases, judge its answers, and compare two runs."""
