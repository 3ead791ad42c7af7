"""The paper's Table 2."""

import pandas as pd

from uncoupled.experiments.protocol.trial import train_test_rows
from uncoupled.experiments.results import Results
from uncoupled.experiments.tables.table import Table


def sizes(results: Results) -> Table:
    rows = []
    for name, status in results.manifest["present"].items():
        train, _ = train_test_rows(status["rows"], results.settings["test_share"], seed=0)
        source = results.settings["datasets"][name].get("source", "Own file")
        rows.append([name, len(train), status["d"], source, status["dropped"]])
    data = pd.DataFrame(rows, columns=["dataset", "n_train", "d", "source", "n_dropped"])
    header = ["dataset", "training rows", "d", "source", "rows dropped"]
    return Table(data, header, [list(map(str, row)) for row in rows], text_columns=(0, 3))
