"""The assignment problem in exact integers.

SciPy's solver works in floats, which cannot hold a chain of tie-breaks.
"""

from collections import defaultdict
from collections.abc import Sequence
from heapq import heapify, heappop, heappush


def best_assignment(gains: Sequence[dict[int, int]]) -> dict[int, int]:
    """Give rows distinct columns for the largest total gain; a row may go without.

    `gains[row]` maps the columns (from 0) that the row can take to a positive gain. This is the
    Hungarian method by shortest augmenting paths.
    """
    # A private negative column stands for going without.
    options = [{**columns, -1 - row: 0} for row, columns in enumerate(gains)]
    price: defaultdict[int, int] = defaultdict(int)
    owner: dict[int, int] = {}
    held: dict[int, int] = {}
    for newcomer, wanted in enumerate(options):
        queue = [(price[column] - gain, column, newcomer) for column, gain in wanted.items()]
        heapify(queue)
        reached: dict[int, tuple[int, int]] = {}
        while True:
            cost, column, row = heappop(queue)
            if column in reached:
                continue
            reached[column] = cost, row
            if column not in owner:
                break
            row = owner[column]
            base = cost - price[column] + options[row][column]
            for other, gain in options[row].items():
                if other not in reached:
                    heappush(queue, (base + price[other] - gain, other, row))
        for other, (cheaper, _) in reached.items():
            price[other] += cost - cheaper
        while (row := reached[column][1]) != newcomer:
            owner[column] = row
            held[row], column = column, held[row]
        owner[column], held[newcomer] = newcomer, column
    return {row: column for row, column in held.items() if column >= 0}
