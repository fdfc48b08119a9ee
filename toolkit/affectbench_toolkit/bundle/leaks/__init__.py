"""Search a bundle's public files for hidden labels. No message quotes one.

`opening` reads a file, `tables` lays it out, `matching` and `orders` pair its rows with the items,
and `evidence` judges whether a column tells their labels. `quotes` finds texts that need no id.
"""

from affectbench_toolkit.bundle.leaks.search import Objection, Secrets

__all__ = ["Objection", "Secrets"]
