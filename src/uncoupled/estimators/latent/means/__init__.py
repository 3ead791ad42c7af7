"""The models for m(x): `linear.Ridge`, `ensemble.Ensemble` and `ensemble.GivenRegressor`."""

from uncoupled.estimators.latent.means.ensemble import supervised_ensemble

__all__ = ["supervised_ensemble"]
