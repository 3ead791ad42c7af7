"""The layouts that state rankings.

In those of `by_rank` the cells are ranks, and in that of `by_order` they are items. `best_worst`
places only the two ends. Each reduces its table to `Rankings`, which `expansion` turns into pairs.

`ranks` reads cells such as "2nd", and `lists` cells such as "oak > elm". `headers` tells columns
that are places from columns that are items. `hints` proposes flags for a table that was refused.
"""

from uncoupled.files.layouts.rankings.best_worst import best_and_worst
from uncoupled.files.layouts.rankings.by_order import items_in_order
from uncoupled.files.layouts.rankings.by_rank import columns_of_ranks, row_for_each_rank
from uncoupled.files.layouts.rankings.hints import ranking_cures

__all__ = [
    "best_and_worst",
    "columns_of_ranks",
    "items_in_order",
    "ranking_cures",
    "row_for_each_rank",
]
