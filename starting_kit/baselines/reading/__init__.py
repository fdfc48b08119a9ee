"""Find the recordings and transcripts of a track's rows, and decode them."""
