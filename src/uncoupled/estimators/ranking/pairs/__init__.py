"""The choice of which pairs to ask next: uncertain items, each against one that it may well equal.

`choose` is the entry point, and `limits` checks its arguments. `scores` says what a verdict is
expected to teach, `rules` says which pairs are allowed, and `batch` searches for the best of those.
The formulas are those of docs/choosing-pairs.md.
"""

from uncoupled.estimators.ranking.pairs.choose import choose_pairs
from uncoupled.estimators.ranking.pairs.limits import check_count, group_codes
from uncoupled.estimators.ranking.pairs.rules import missing_links
from uncoupled.estimators.ranking.pairs.scores import Scores

__all__ = ["Scores", "check_count", "choose_pairs", "group_codes", "missing_links"]
