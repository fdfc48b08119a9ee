"""Reports for those who hold the labels: the audit, and an entry's diagnostics."""
