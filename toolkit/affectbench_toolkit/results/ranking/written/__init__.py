"""What `rank` writes and prints."""
