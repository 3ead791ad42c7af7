"""A fitted latent model's answers: from z to its normal score c, to the true score t, to the
target."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.latent.calibration import Calibration, Normals
from uncoupled.estimators.latent.fit import Fitted
from uncoupled.estimators.latent.population import Population
from uncoupled.estimators.latent.posterior import Posterior
from uncoupled.estimators.latent.shortlist import find_shortlist
from uncoupled.estimators.latent.validity import MIN_KNOWN, Validity, correct_marginal
from uncoupled.estimators.ranking.pairs import Scores
from uncoupled.marginals.base import Marginal

# Sds of ε. An item that is further from its m is too far for an ordinary shared error.
MAX_DISCOUNTED = 1.5
MAX_SLOPE = 2  # Of c in z, but for the steps that few items make.


@dataclass(frozen=True)
class Belief:
    """Jointly normal scores of some rows. Their errors are their own, their features' and their
    groups'.

    `loadings` (rows, any) and `offsets` (rows,) are in each row's sds, so they outlast a change of
    scale.
    """

    means: Floats
    variances: Floats
    loadings: Floats
    offsets: Floats | float = 0.0
    groups: Indices | None = None
    sds: Floats | None = None
    """Of the draws, where they are not the roots of the `variances`."""

    @cached_property
    def _own(self) -> Floats:
        shared = np.einsum("ij,ij->i", self.loadings, self.loadings) + self.offsets**2
        return np.asarray(np.sqrt(np.maximum(1 - shared, 0)))

    def draw_errors(self, rng: np.random.Generator) -> Floats:
        errors = self._own * rng.standard_normal(len(self.means))
        errors += np.einsum(
            "ij,j->i", self.loadings, rng.standard_normal(self.loadings.shape[1], np.float32)
        )
        if self.groups is not None:
            errors += self.offsets * rng.standard_normal(self.groups.max() + 1)[self.groups]
        return np.asarray(errors * (np.sqrt(self.variances) if self.sds is None else self.sds))


class Estimates:
    """Means, intervals and draws for new rows, and for the fitted rows given their own comparisons
    too."""

    def __init__(
        self,
        X: Floats,
        fitted: Fitted,
        marginal: Marginal,
        validity: float | None,
        known_rows: Indices,
        known_values: Floats,
    ) -> None:
        self._fitted, self._known_rows, self._known_values = fitted, known_rows, known_values
        pilot = fitted.pilot
        self._population = Population(marginal, len(X), pilot.items_per_row)
        blur = pilot.noise.blur_variance if pilot.observations.items_recur else 0.0
        # Equal targets were ordered at random, which is no error.
        if not fitted.observations.tied.any():
            blur = max(blur - 2 * self._population.tied_variance, 0)
        self.validity, self._X = Validity.assumed(validity, blur), np.empty((len(X), 0))

        # Whatever shrinking takes from the variance of m goes to the noise.
        credibility = fitted.feature_credibility if fitted.has_features else 0.0
        self.scale, self._centre = (
            credibility * pilot.scale,
            fitted.scores[pilot.observations.rows].mean(),
        )
        # v and the scale of m are estimates too.
        doubt = 1 + 4 * pilot.items_per_row / len(pilot.scores)
        variance = doubt * pilot.variance + (1 - credibility**2) * pilot.prior_means.var()
        curves = self.scale * (fitted.scores - fitted.line(X))
        is_guessed = validity is None and len(known_rows) < MIN_KNOWN
        trusts = self.validity.trusts(curves.var(), variance)
        self._curve_trust, self._trust = trusts if is_guessed else (1.0, 1.0)
        self._variance = self._trust**2 * variance + fitted.group_variance
        self._distrusted = (1 - self._curve_trust) * curves[fitted.observations.rows]
        rows = self._prior(X, fitted.scores)
        # Only draws need them.
        self._rows = replace(rows, loadings=rows.loadings.astype(np.float16))
        self._calibration = Calibration(rows.means, rows.variances)
        if len(known_rows):
            self._X, items = X.copy(), self._items  # The features correct the judges.
            known = items.means[known_rows], items.variances[known_rows]
            correct_marginal(self._population, known, known_values)
            truth = self._population.bounds(known_values)
            self.validity = self.validity.measured(
                X, items.means, items.variances, known_rows, truth
            )

    def means(self, X: Floats | None) -> Floats:
        """Of new rows, or with None of the fitted ones."""
        return self._with_known(self._population.means(*self._truth(X)), X)

    def intervals(self, X: Floats | None, coverage: float) -> Floats:
        return self._with_known(self._population.intervals(*self._truth(X), coverage), X)

    def draws(self, X: Floats | None, n: int, rng: np.random.Generator) -> Floats:
        """The fitted rows are the population, so a draw orders them and then deals them its sorted
        values."""
        belief, design = self._consensus(X)
        belief = replace(belief, loadings=belief.loadings.astype(np.float32))
        known = np.clip(self._population.bounds(self._known_values), -4, 4).mean(axis=0)
        draws = np.empty(
            (n, len(belief.means)), dtype=np.float32 if n * len(design) > 1e7 else float
        )
        for draw in draws:
            t = self.validity.draw(design, belief.draw_errors(rng), rng)
            if X is None:
                t[self._known_rows] = known
                draw[np.argsort(t)] = self._population.draw_sorted(rng)
            else:
                draw[:] = self._population.draw(t, rng)
        return self._with_known(draws.T, X)

    @property
    def reliability(self) -> float:
        """Of the compared items' z. It is about the verdicts alone, so the validity has no part in
        it."""
        fitted, posterior = self._fitted, self._fitted.posterior
        offsets, doubts = posterior.group_moments()
        spread = np.var(posterior.moments()[0] + offsets)
        return float(
            fitted.credibility**2 * spread / (spread + np.mean(posterior.full_variances + doubts))
        )

    def design_scores(self) -> Scores:
        """What further verdicts could teach about each item, and how much that would matter to its
        target."""
        fitted = self._fitted
        if fitted.pilot.observations is fitted.observations or fitted.observations.is_dense:
            posterior = fitted.posterior
        else:
            posterior = fitted.restart()
            posterior.glance()
        means, variances = self._all_rows(posterior, *posterior.moments())
        variances[fitted.uncompared] += (1 - self._trust**2) * posterior.variance
        # Only the shape of z ↦ y matters here, so a rough one serves.
        knots, sds = np.linspace(means.min() - 1, means.max() + 1, 200), np.sqrt(variances)
        scores = Calibration(means, np.full(len(means), variances.mean()))(
            knots, np.zeros(len(knots))
        )[0]
        targets = self._population.values(scores)
        slopes = (
            np.interp(means + sds, knots, targets) - np.interp(means - sds, knots, targets)
        ) / (2 * sds)
        slopes[self._known_rows] = 0
        return Scores(means, variances, slopes, fitted.pilot.noise.blur_variance)

    def _with_known(self, values: Floats, X: Floats | None) -> Floats:
        if X is None:
            values.T[..., self._known_rows] = self._known_values
        return values

    def _truth(self, X: Floats | None) -> Normals:
        belief, design = self._consensus(X)
        return self.validity.truth(design, belief.variances)

    def _consensus(self, X: Floats | None) -> tuple[Belief, Floats]:
        """The belief about c, and the columns that t is regressed on."""
        if X is None:
            return self._items, self.validity.design(self._X, self._items.means)
        prior = self._prior(X, self._fitted.score(X))
        means, variances = self._calibration(prior.means, prior.variances)
        return Belief(means, variances, prior.loadings), self.validity.design(X, means)

    def _prior(self, X: Floats, scores: Floats) -> Belief:
        """Of z, given the features alone."""
        fitted, error = self._fitted, self._fitted.feature_error
        effects, variances, loadings = (
            np.zeros(1),
            np.full(len(X), self._variance),
            np.empty((len(X), 0)),
        )
        if fitted.copy_effects:
            scores, effects, explained = fitted.copy_effects.apply(X, scores)
            variances -= (self._trust * fitted.credibility) ** 2 * explained
        if error:
            loadings = fitted.feature_credibility * error.loadings(X)
            variances = np.maximum(
                variances - fitted.feature_credibility**2 * error.typical, variances / 2
            )
            variances += np.einsum("ij,ij->i", loadings, loadings)
            loadings /= np.sqrt(variances)[:, None]
        scores = scores + (1 - self._curve_trust) * (fitted.line(X) - scores)
        means = self.scale * (scores - self._centre) + self._trust * fitted.credibility * effects
        return Belief(means, variances, loadings)

    def _all_rows(
        self, posterior: Posterior, item_means: Floats, item_variances: Floats
    ) -> Normals:
        """Of each row's z, with its group's offset."""
        rows, (offsets, doubts) = self._fitted.observations.rows, posterior.group_moments()
        means, variances = self._rows.means.copy(), self._rows.variances.copy()
        means[rows], variances[rows] = item_means + offsets, item_variances + doubts
        return means, variances

    @cached_property
    def _items(self) -> Belief:
        """Of the fitted rows' c. One that was never compared is like a new row."""
        fitted, posterior, rows = (
            self._fitted,
            self._fitted.posterior,
            self._fitted.observations.rows,
        )
        left, own = posterior.full_variances, posterior.moments()[0] - posterior.prior_means
        limit = MAX_DISCOUNTED * np.sqrt(posterior.variance)
        discount = self._distrusted + (1 - self._trust) * np.clip(own, -limit, limit)
        # What is discounted may be true after all.
        item_variances = self._trust**2 * left + discount**2
        means, variances = self._all_rows(
            posterior, posterior.moments()[0] - discount, item_variances
        )
        variances[rows] += (1 - fitted.credibility**2) * means[rows].var()
        means[rows] *= fitted.credibility
        # An item's own verdicts leave less of it to the features.
        loadings, offsets, groups = self._rows.loadings.copy(), np.zeros(len(means)), None
        share = self._trust * np.minimum(left / posterior.variance, 1)
        loadings[rows] *= (share * np.sqrt(self._rows.variances / variances)[rows])[:, None]
        if posterior.offsets:
            groups = np.zeros(len(means), dtype=np.intp)
            groups[rows] = posterior.offsets.groups
            offsets[rows] = np.sqrt(posterior.group_moments()[1] / variances[rows])
        scores = np.array(Calibration(means, variances)(means, variances))
        # Even a sure z has a range of c, its share of the quantiles. That is no doubt about the
        # order.
        slack = np.maximum(scores[1, rows] - MAX_SLOPE**2 * variances[rows], 0)
        if shortlist := find_shortlist(fitted):
            (chance, span), listed = shortlist, (means[rows], variances[rows])
            change = Calibration(*listed, span)(*listed) - scores[:, rows]
            scores[:, rows] += chance * change
            # Even if it is no shortlist, m is stretched to the rest.
            scores[1, rows] += (change[0] / 2) ** 2
        others = fitted.uncompared
        scores[:, others] = self._calibration(
            self._rows.means[others], self._rows.variances[others]
        )
        spreads = scores[1] - np.bincount(rows, slack, len(means))
        return Belief(
            scores[0], scores[1], loadings, offsets, groups, np.sqrt(np.maximum(spreads, 0))
        )
