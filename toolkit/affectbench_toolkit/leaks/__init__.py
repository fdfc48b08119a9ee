"""Search a bundle's public files for hidden labels. No message quotes one.

`opening` reads a file, `tables` lays it out, `matching` pairs its rows with the labels' rows, and
`evidence` judges whether a column tells them. `quotes` finds texts that need no id.
"""

from affectbench_toolkit.leaks.search import Secrets

__all__ = ["Secrets"]
