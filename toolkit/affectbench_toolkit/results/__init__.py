"""The final results: the ranking, and people's ratings of the answers."""
