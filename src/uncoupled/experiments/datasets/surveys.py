"""The readers of the built-in surveys, in which people compared items with known true values.

The config names each reader, and its arguments are the paths of the survey's `files`, in order.
data/README.md describes the surveys.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from uncoupled.comparisons import Comparisons
from uncoupled.experiments.datasets.items import Items, numeric_table
from uncoupled.files.comparisons import read_comparisons

RANKINGS_PER_JUDGE_OF_DOTS = 4  # The file suggests this, but does not state it.


def households(items: str, rankings: str, variables: str) -> Items:
    """Neighbours rank households by wealth. The target is log consumption per head."""
    table = pd.read_csv(items, index_col="hhid")
    # The columns that have no `Order` leak the truth.
    features = pd.read_csv(variables).dropna(subset="Order")["Name"]
    frame = table[features].assign(log_consumption=np.log(table["consumption"]))
    ranks = pd.read_csv(rankings).drop_duplicates(["hhid_ranker", "hhid_ranked"], keep=False)
    ranks = ranks.rename(columns={"hhid_ranker": "judge", "hhid_ranked": "item", "rank": "place"})
    comparisons = _all_pairs(ranks, ranking_column="judge")
    return numeric_table(frame, "log_consumption").as_survey(comparisons, groups=table["ea"])


def maths_marks(items: str, verdicts: str) -> Items:
    """Judges compare pupils' work in maths. The target is the exam mark."""
    table = pd.read_csv(items, index_col="individual")
    return numeric_table(table, "Mark").as_survey(read_comparisons(verdicts))


def chemistry_marks(items: str, verdicts: str) -> Items:
    """Teachers compare pupils' work in chemistry. The target is the exam mark."""
    table = pd.read_csv(items, index_col="individual", na_values=-99)
    earlier_marks = table.filter(regex="year-")
    # Dropping a pupil would drop the verdicts on them too, so a gap gets its column's median.
    frame = earlier_marks.fillna(earlier_marks.median()).assign(mark=table["mark"])
    return numeric_table(frame, "mark").as_survey(read_comparisons(verdicts))


def cities(orders: str) -> Items:
    """People rank cities or countries, in a PrefLib file. The target is the true percentile.

    The items are numbered from 1 in their true order, with the largest first.
    """
    rankings: list[list[str]] = []
    for line in Path(orders).read_text("utf-8").splitlines():
        if not line.startswith("#"):
            n_judges, order = line.split(":")
            rankings.extend(order.split(",") for _ in range(int(n_judges)))
    rows = [
        {"judge": judge, "item": int(item), "place": -position}
        for judge, ranking in enumerate(rankings)
        for position, item in enumerate(ranking)
    ]
    ranks = pd.DataFrame(rows)
    ids = np.unique(ranks["item"])
    frame = pd.DataFrame({"percentile": 100 * (len(ids) - ids + 0.5) / len(ids)}, index=ids)
    return numeric_table(frame, "percentile").as_survey(_all_pairs(ranks, ranking_column="judge"))


def dots(records: str) -> Items:
    """Crowd workers rank pictures by their number of dots, which is the target and the item's id.

    A record lists the pictures from the fewest dots seen to the most. It names each by its true
    rank, where 1 has the most dots.
    """
    rows = []
    for number, record in enumerate(json.loads(Path(records).read_bytes())):
        judge = number // RANKINGS_PER_JUDGE_OF_DOTS
        true_counts = sorted(record["groundtruth"])
        for place, true_rank in enumerate(record["rankings"]):
            item = true_counts[-true_rank]
            rows.append({"judge": judge, "ranking": number, "item": item, "place": place})
    ranks = pd.DataFrame(rows)
    counts = np.unique(ranks["item"])
    frame = pd.DataFrame({"dots": counts}, index=counts)
    return numeric_table(frame, "dots").as_survey(_all_pairs(ranks, ranking_column="ranking"))


def _all_pairs(ranks: pd.DataFrame, ranking_column: str) -> Comparisons:
    """Every pair of each ranking. The item with the higher `place` wins."""
    others = ranks[[ranking_column, "item", "place"]]
    pairs = ranks.merge(others, on=ranking_column, suffixes=("_winner", "_loser"))
    pairs = pairs.query("place_winner > place_loser")
    return Comparisons.from_ids(
        pairs[["item_winner", "item_loser"]], judges=pairs["judge"], rankings=pairs[ranking_column]
    )
