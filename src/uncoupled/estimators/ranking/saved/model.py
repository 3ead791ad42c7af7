"""`load_model` opens a saved model, which scores new items from a table of their features."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking.inputs import checked_coverage
from uncoupled.estimators.ranking.pairs import check_count
from uncoupled.estimators.ranking.saved.contents import Contents
from uncoupled.estimators.ranking.saved.reasons import find_reasons
from uncoupled.estimators.ranking.saved.storage import read_model
from uncoupled.files.tables import Table
from uncoupled.files.tables.records import read_frame


def load_model(path: str | PathLike) -> "SavedModel":
    """Open a model that `CalibratedRanking.save` or ``uncoupled estimate --save-model`` wrote.

    The file is JSON, and opening it runs no code.

    Parameters
    ----------
    path : str or path
        The model's file.

    Returns
    -------
    SavedModel
        It gives the predictions of the fit that was saved.

    Raises
    ------
    ValueError
        If the file cannot be read, is damaged, is no saved model, or is in a newer format.
    """
    return SavedModel(read_model(path))


class SavedModel:
    """A linear calibrated ranking that was opened from a file, and scores new items.

    It holds no verdict, no judge, no row and nobody's value, so it cannot be fitted further. Its
    methods take a DataFrame with the columns that the model was fitted to, in any order and beside
    any others. If the command saved it, those are the raw columns of the items' file, with their
    categories, dates and empty cells. An array must have exactly those columns, in order.

    Parameters
    ----------
    contents : Contents
        What the file holds. Call `load_model`, which reads and checks it.

    Attributes
    ----------
    feature_names_in_ : ndarray of str
        The columns that the model needs. Those of an array are called x0, x1 and so on.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> from uncoupled import CalibratedRanking, load_model
    >>> rng = np.random.default_rng(0)
    >>> flats = pd.DataFrame({"area": rng.normal(60, 15, 200), "floor": rng.integers(8, size=200)})
    >>> rents = 10 * flats["area"].to_numpy() + rng.normal(0, 20, 200)
    >>> pairs = rng.integers(200, size=(1000, 2))
    >>> dearer_first = np.where(rents[pairs[:, :1]] > rents[pairs[:, 1:]], pairs, pairs[:, ::-1])
    >>> fit = CalibratedRanking(regressor="linear")
    >>> fit.fit(flats, comparisons=dearer_first, marginal=np.sort(rents)).save("rents.json")

    Someone else needs only that file.

    >>> model = load_model("rents.json")
    >>> new_flats = pd.DataFrame({"area": [40, 70], "floor": [3, 3]})
    >>> model.predict(new_flats).round(-2)
    array([400., 700.])
    >>> model.reasons(new_flats)["reason_1"].tolist()
    ['area: 40', 'area: 70']
    """

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        names = [encoder.column for encoder in contents.encoders]
        self.feature_names_in_ = np.array(names, dtype=object)

    def __repr__(self) -> str:
        return f"SavedModel({len(self.feature_names_in_)} features)"

    def predict(self, X: ArrayLike) -> Floats:
        """Predict new items' targets from their features.

        Parameters
        ----------
        X : DataFrame or (n, n_features) array
            The items' features.

        Returns
        -------
        (n,) array
            E[Y | x] for each item.
        """
        rows = self._contents.encode(self._as_table(X))
        with threadpool_limits(1):
            return self._contents.predictor.means(rows)

    def predict_interval(self, X: ArrayLike, coverage: float = 0.9) -> Floats:
        """Give a central interval for each new item's target.

        Parameters
        ----------
        X : DataFrame or (n, n_features) array
            The items' features.
        coverage : float, default=0.9
            The probability that an interval holds its target.

        Returns
        -------
        (n, 2) array
            The lower and upper bounds.
        """
        rows = self._contents.encode(self._as_table(X))
        with threadpool_limits(1):
            return self._contents.predictor.intervals(rows, checked_coverage(coverage))

    def sample_y(
        self, X: ArrayLike, n_samples: int = 1, random_state: int | np.random.Generator | None = 0
    ) -> Floats:
        """Draw new items' targets jointly. Each column is one way that all of them could be.

        Parameters
        ----------
        X : DataFrame or (n, n_features) array
            The items' features.
        n_samples : int, default=1
            The number of draws.
        random_state : int, Generator or None, default=0
            Fixes the draws.

        Returns
        -------
        (n, n_samples) array
            The draws, in float32 if there are over 10⁷ numbers.
        """
        rows = self._contents.encode(self._as_table(X))
        check_count(n_samples, "n_samples")
        rng = np.random.default_rng(random_state)
        with threadpool_limits(1):
            return self._contents.predictor.draws(rows, n_samples, rng)

    def reasons(self, X: ArrayLike) -> pd.DataFrame:
        """Name the three features that move each new item's prediction most.

        Parameters
        ----------
        X : DataFrame or (n, n_features) array
            The items' features.

        Returns
        -------
        DataFrame
            With the index of X, and the columns ``reason_1``, ``effect_1`` and so on. A reason is a
            feature with the item's value. Its effect is how much higher the prediction is than it
            would be if that feature were at its mean over the fitted items.
        """
        table = self._as_table(X)
        rows = self._contents.encode(table)
        with threadpool_limits(1):
            reasons = find_reasons(self._contents, table, rows)
        return reasons.set_axis(X.index) if isinstance(X, pd.DataFrame) else reasons

    def _as_table(self, X: Any) -> Table:
        names = list(self.feature_names_in_)
        has_names = isinstance(X, pd.DataFrame) and not X.columns.equals(pd.RangeIndex(len(names)))
        if not has_names:
            if np.shape(X)[1:] != (len(names),):
                raise ValueError(
                    f"X must be a DataFrame, or an array with the {len(names)} columns {names}, but"
                    f" it has shape {np.shape(X)}."
                )
            X = pd.DataFrame(X).set_axis(names, axis="columns")
        # With its number in a column, no row can be skipped for being empty.
        table = read_frame(X.reset_index(drop=True), "X", "DataFrame", index=True, first=0)
        if len(table) < len(X):
            raise ValueError("X ends in a row of totals or a remark. Drop that row.")
        return table.distinctly_named()
