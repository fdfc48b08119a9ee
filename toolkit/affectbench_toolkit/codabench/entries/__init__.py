"""A competition's entries: the gate, which of them count, `collect` and `post`."""
