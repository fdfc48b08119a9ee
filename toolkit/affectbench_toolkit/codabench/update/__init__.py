"""Bring a live competition up to date with a rebuilt bundle."""
