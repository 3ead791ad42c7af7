import numpy as np
import pytest

from uncoupled.estimators.ranking import priors


@pytest.fixture
def rng():
    return np.random.default_rng(100)


@pytest.fixture
def marginal_is_right(monkeypatch):
    """Without the doubt about the marginal, whose wider intervals could hide a fault."""
    monkeypatch.setattr(priors, "SHIFT_SCALE", 1e-6)
    monkeypatch.setattr(priors, "STRETCH_SCALE", 1e-6)
