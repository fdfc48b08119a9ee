"""Work with a Codabench site through its REST API: upload, gate entries, download."""
