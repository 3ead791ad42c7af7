import numpy as np
import pytest
from estimators.problems import problem
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from uncoupled import TargetTransformation
from uncoupled.estimators import solvers
from uncoupled.experiments.protocol.pairs import draw_pairs

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*far outside")
each_loss = pytest.mark.parametrize("loss", ["squared", "entropy"])


def test_a_prediction_is_the_quantile_of_the_clipped_sigmoid():
    data = problem()._replace(y=stats.gamma(2))
    model = data.fit(TargetTransformation())
    far = 5 * data.new
    ranks = expit(far @ model.coef_ + model.intercept_)
    assert ranks.min() < 0.001 and ranks.max() > 0.999
    assert_allclose(model.predict(far), data.y.ppf(np.clip(ranks, 0.001, 0.999)))


def test_predictions_stay_in_the_samples_range():
    data = problem()
    predictions = data._replace(new=1e6 * data.new).predict(TargetTransformation())
    assert (predictions.min(), predictions.max()) == (data.y.min(), data.y.max())


@each_loss
def test_it_recovers_a_model_that_it_can_express(loss):
    rng = np.random.default_rng(0)
    x = rng.logistic(size=20_000)  # So that F(y) = σ(x) exactly.
    X = np.column_stack([x, rng.normal(size=len(x))])
    pairs = draw_pairs(x, 200_000, rng)
    model = TargetTransformation(loss=loss).fit(X, comparisons=pairs, marginal=x)
    assert_allclose([model.intercept_, *model.coef_], [0, 1, 0], atol=0.05)


def test_an_infimum_at_infinity_warns_and_a_penalty_cures_it():
    X = np.arange(-50.0, 51)[:, None]
    given = {"comparisons": [[100, 0]], "marginal": stats.norm()}
    with pytest.warns(ConvergenceWarning, match="without bound"):
        assert np.isfinite(TargetTransformation(loss="entropy").fit(X, **given).predict(X)).all()
    TargetTransformation(loss="entropy", alpha=1e-3).fit(X, **given)


def with_and_without_pilot(monkeypatch, model, data):
    """Each fit's coefficients and its iterations over all rows."""
    for pilot_rows in len(data.X) // 8, len(data.X):
        monkeypatch.setattr(solvers, "PILOT_ROWS", pilot_rows)
        yield data.fit(model).coef_, model.n_iter_


@each_loss
@pytest.mark.parametrize("alpha", [0, 0.001])
def test_the_pilot_saves_iterations_and_changes_nothing(monkeypatch, loss, alpha):
    model = TargetTransformation(loss=loss, alpha=alpha)
    data = problem(n=64_000, n_pairs=200_000)
    (piloted, fewer), (plain, more) = with_and_without_pilot(monkeypatch, model, data)
    assert_allclose(piloted, plain, atol=2e-4)
    assert fewer < more


def test_the_pilot_does_not_strand_rare_categories(monkeypatch):
    rng = np.random.default_rng(0)
    n = 64_000
    X = np.column_stack([rng.normal(size=n), rng.integers(1500, size=(n, 1)) == np.arange(30)])
    y = X.sum(axis=1) + rng.normal(size=n)
    data = problem()._replace(X=X, y=y, pairs=draw_pairs(y, n, rng))
    (piloted, _), (plain, _) = with_and_without_pilot(monkeypatch, TargetTransformation(), data)
    assert_allclose(piloted, plain, atol=0.01)
