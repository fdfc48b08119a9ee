"""The results table: score every team's entry, compare them in pairs, and write the files."""
