"""Reports as self-contained web pages. htpy escapes every string, so users' text stays text."""
