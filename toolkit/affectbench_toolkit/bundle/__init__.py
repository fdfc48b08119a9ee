"""Check a challenge folder and build its Codabench bundles."""
