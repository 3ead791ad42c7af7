"""The normal approximation that expectation propagation keeps (Minka 2001), in two forms.

The unknowns are the items' m + ε, followed by the groups' u. Each verdict's likelihood is replaced
by a normal *site*, held as a precision and a *shift*, which is the precision times the mean. A
verdict's *cavity* is the posterior without its site.

`ExactSites` puts the site on the verdict's gap, and keeps the covariance of all the unknowns, at a
cost of n³. `FactorisedSites` gives each unknown of a verdict a site of its own, as TrueSkill does,
and keeps only variances.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.linalg.lapack import dpotri
from scipy.sparse import csr_array

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking.study import Study
from uncoupled.estimators.ranking.study.verdicts import numbered


class Normals(NamedTuple):
    """Means and variances."""

    means: Floats
    variances: Floats

    def log_partition(self) -> Floats:
        """The log of the integral of each density's exponential, up to a constant."""
        return (self.means**2 / self.variances + np.log(self.variances)) / 2


@dataclass(frozen=True)
class Design:
    """Each verdict's gap, as a sum of `signs` times `unknowns`, with a row for each term.

    The terms are the two items, and the levels of their two groups in each grouping.
    A group's sign is 0
    where it cancels.
    """

    unknowns: Indices
    signs: Floats
    n_items: int
    group_sizes: Indices

    @classmethod
    def of(cls, study: Study) -> Self:
        """For the study's verdicts and groups."""
        verdicts = study.verdicts
        item_signs = np.array([[1.0], [-1.0]])
        unknowns = [verdicts.ends]
        signs = [item_signs]
        sizes = np.empty(0, dtype=np.intp)
        for grouping in study.groupings:
            item_groups = grouping.labels[verdicts.rows]
            groups = item_groups[verdicts.ends]
            unknowns.append(verdicts.n_items + len(sizes) + groups)
            signs.append(item_signs * (groups[0] != groups[1]))
            sizes = np.append(sizes, np.bincount(item_groups, minlength=grouping.n_groups))
        return cls(
            np.vstack(unknowns), np.vstack(np.broadcast_arrays(*signs)), verdicts.n_items, sizes
        )

    @property
    def n_unknowns(self) -> int:
        """The number of items and groups."""
        return self.n_items + len(self.group_sizes)

    def cells(self, labels: Indices) -> Indices:
        """A number for each term, which is equal where the unknown and the verdict's label are."""
        return numbered(labels * self.n_unknowns + self.unknowns)


class Sites(ABC):
    """The sites, and the posterior that they make with a prior.

    A weight of w stands for w verdicts with the same site, and a cavity lacks one of them. No
    method changes an array in place, so a shallow copy is a snapshot.
    """

    prior: Normals
    posterior: Normals
    """Of the unknowns."""
    _at_sites: Normals
    """The posterior of the quantity that each site is on."""
    _moves_with_origin: Floats | float = 0.0
    """1 for the sites on an item's z, and 0 for those on a gap or on a group's u."""

    def __init__(self, design: Design, signs: Floats) -> None:
        self.design = design
        self._signs = signs
        shape = len(signs), design.unknowns.shape[1]
        self.precisions = np.zeros(shape)
        self.shifts = np.zeros(shape)
        self._weights = np.ones(shape[1])

    @abstractmethod
    def solve(self, prior: Normals, weights: Floats) -> None:
        """Compute the posterior from this prior on the unknowns, and the weighted sites."""

    @abstractmethod
    def _log_partition(self) -> float:
        """The log of the integral of the prior times the weighted sites."""

    def cavities(self) -> Normals:
        """The posterior of each site's quantity, without that site."""
        own = np.minimum(self._weights, 1)
        return self._without(own * self.precisions, own * self.shifts)

    def cavities_without(self, cells: Indices) -> Normals:
        """Cavities that lack all the sites of the same cell. The sites must be factorised."""
        precisions, shifts = self._totals(cells, 0)
        return self._without(precisions[cells], shifts[cells])

    def gaps(self, cavities: Normals) -> Normals:
        """Each verdict's gap under these cavities."""
        means = (self._signs * cavities.means).sum(axis=0)
        variances = (self._signs**2 * cavities.variances).sum(axis=0)
        return Normals(means, variances)

    def update(self, cavities: Normals, slope: Floats, curvature: Floats, step: float) -> None:
        """Move each site toward the one that matches the moments of cavity × likelihood."""
        curvature = self._signs**2 * curvature
        gain = step / (1 - curvature * cavities.variances)
        shift = curvature * cavities.means + self._signs * slope
        self.precisions = (1 - step) * self.precisions + gain * curvature
        self.shifts = (1 - step) * self.shifts + gain * shift

    def change_units(self, origin: float, unit: float) -> None:
        """Express the sites in terms of (z − origin)/unit. A negative unit turns z upside down."""
        self.shifts = (self.shifts - origin * self._moves_with_origin * self.precisions) * unit
        self.precisions = self.precisions * unit**2

    def keep(self, is_kept: np.ndarray) -> None:
        """Forget the sites of all other verdicts."""
        self.precisions = self.precisions * is_kept
        self.shifts = self.shifts * is_kept

    def log_evidence(self, cavities: Normals, log_chances: Floats) -> float:
        """The log marginal likelihood, given each verdict's log chance under its cavity."""
        precisions = 1 / cavities.variances + self.precisions
        means = (cavities.means / cavities.variances + self.shifts) / precisions
        with_site = Normals(means, 1 / precisions)
        log_site_chances = (with_site.log_partition() - cavities.log_partition()).sum(axis=0)
        return float(self._weights @ (log_chances - log_site_chances)) + self._log_partition()

    def _totals(self, labels: Indices, n_labels: int) -> tuple[Floats, Floats]:
        """The sums of the weighted precisions and shifts of the sites with each label."""
        precisions = np.bincount(
            labels.ravel(), (self._weights * self.precisions).ravel(), n_labels
        )
        shifts = np.bincount(labels.ravel(), (self._weights * self.shifts).ravel(), n_labels)
        return np.asarray(precisions, dtype=float), np.asarray(shifts, dtype=float)

    def _without(self, precisions: Floats, shifts: Floats) -> Normals:
        posterior_precisions = 1 / self._at_sites.variances
        variances = 1 / np.maximum(posterior_precisions - precisions, 1e-9 * posterior_precisions)
        means = (self._at_sites.means * posterior_precisions - shifts) * variances
        return Normals(means, variances)


class FactorisedSites(Sites):
    """Sites on single unknowns. A sweep's cost grows only with the number of verdicts."""

    def __init__(self, design: Design, ranked_counts: Floats | None = None) -> None:
        super().__init__(design, design.signs)
        self._ranked_counts = ranked_counts
        self._moves_with_origin = (design.unknowns[:, :1] < design.n_items).astype(float)

    def solve(self, prior: Normals, weights: Floats) -> None:
        """Add up each unknown's sites."""
        design = self.design
        self._weights = weights
        # Sites on single items seem to fix the mean of a group's ε, which verdicts within the group
        # cannot see. So the doubt about that mean goes to the group's u.
        mean_variances = prior.variances[0] / np.maximum(design.group_sizes, 1)
        variances = prior.variances + np.append(np.zeros(design.n_items), mean_variances)
        self.prior = Normals(prior.means, variances)

        precisions, shifts = self._totals(design.unknowns, design.n_unknowns)
        posterior_variances = 1 / (1 / variances + precisions)
        means = (prior.means / variances + shifts) * posterior_variances
        self.posterior = Normals(means, posterior_variances)
        self._at_sites = Normals(means[design.unknowns], posterior_variances[design.unknowns])

    def cavities(self) -> Normals:
        """A ranking's pair counts for less than a verdict, but is judged without a whole one."""
        if self._ranked_counts is None:
            return super().cavities()
        own = np.minimum(self._ranked_counts, 1)
        totals = 1 / self._at_sites.variances - 1 / self.prior.variances[self.design.unknowns]
        own = np.minimum(own, (totals + 1e-9) / (self.precisions + 1e-9))
        return self._without(own * self.precisions, own * self.shifts)

    def _log_partition(self) -> float:
        return float(np.sum(self.posterior.log_partition() - self.prior.log_partition()))


class ExactSites(Sites):
    """Sites on the verdicts' gaps. `covariance` is the lower triangle of the posterior's."""

    def __init__(self, design: Design) -> None:
        super().__init__(design, np.ones((1, 1)))
        n = design.n_unknowns
        unknowns = design.unknowns
        signs = np.broadcast_to(design.signs, unknowns.shape)
        verdicts = np.broadcast_to(np.arange(unknowns.shape[1]), unknowns.shape)
        shape = unknowns.shape[1], n
        self._matrix = csr_array((signs.ravel(), (verdicts.ravel(), unknowns.ravel())), shape=shape)

        # A row of `_outer` is the lower triangle of the outer product of that row of `_matrix`,
        # flattened by columns as LAPACK holds it.
        first, second = np.array(list(combinations_with_replacement(range(len(signs)), 2))).T
        low = np.minimum(unknowns[first], unknowns[second])
        high = np.maximum(unknowns[first], unknowns[second])
        places = verdicts[first].ravel(), (low * n + high).ravel()
        products = signs[first] * signs[second]
        self._outer = csr_array((products.ravel(), places), shape=(shape[0], n * n))

    def solve(self, prior: Normals, weights: Floats) -> None:
        """Invert the posterior's precision matrix."""
        self.prior = prior
        self._weights = weights
        n = self.design.n_unknowns
        precision = (self._outer.T @ (weights * self.precisions[0])).reshape(n, n, order="F")
        precision[np.diag_indices(n)] += 1 / prior.variances
        self._shift = prior.means / prior.variances + self._matrix.T @ (weights * self.shifts[0])
        root = cholesky(precision, lower=True, overwrite_a=True, check_finite=False)
        self._log_determinant = 2 * np.log(root.diagonal()).sum()
        means = cho_solve((root, True), self._shift, check_finite=False)
        self.covariance = dpotri(root, lower=True, overwrite_c=True)[0]
        variances = self.covariance.diagonal().copy()
        self.posterior = Normals(means, variances)

        # Each pair of unknowns counts twice in a gap's variance, and each single one once.
        triangle = self._outer @ self.covariance.ravel(order="F")
        singles = (self.design.signs**2 * variances[self.design.unknowns]).sum(axis=0)
        gap_variances = np.maximum(2 * triangle - singles, 1e-12)
        self._at_sites = Normals((self._matrix @ means)[None], gap_variances[None])

    def _log_partition(self) -> float:
        posterior = (self._shift @ self.posterior.means - self._log_determinant) / 2
        return float(posterior - self.prior.log_partition().sum())
