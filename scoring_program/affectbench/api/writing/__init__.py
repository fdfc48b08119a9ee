"""Turn what a model gives into an entry. `write_entry` is public, and the rest serves it."""

from affectbench.api.writing.zipping import WrittenEntry, write_entry

__all__ = ["WrittenEntry", "write_entry"]
