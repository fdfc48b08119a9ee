"""The built-in declarations, as YAML, and the Python that is particular to one of them."""
