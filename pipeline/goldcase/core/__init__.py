"""Code that every other package may use: errors, results, config, privacy and pools."""
