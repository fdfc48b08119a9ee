"""The run on Codabench's worker, its output files and the public report."""
