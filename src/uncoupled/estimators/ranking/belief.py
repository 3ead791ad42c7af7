"""Jointly normal beliefs about some rows' scores, which each stage hands to the next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from uncoupled.arrays import Floats, Indices


class Factor(NamedTuple):
    """An error that rows share: `sds` times `directions` times standard normals.

    Each row of `directions` has length 1, unless that row's sd is 0.
    """

    sds: Floats
    directions: np.ndarray | csr_array

    @classmethod
    def of_loadings(cls, loadings: Floats) -> Self:
        """The error that is `loadings` times standard normals."""
        sds = np.sqrt(np.einsum("ij,ij->i", loadings, loadings))
        # Only draws need the directions, and three digits serve them.
        return cls(sds, (loadings / np.maximum(sds, 1e-300)[:, None]).astype(np.float16))

    @classmethod
    def of_sparse(cls, loadings: csr_array) -> Self:
        """The same for loadings that leave many rows out."""
        sds = np.sqrt(loadings.power(2).sum(axis=1))
        return cls(sds, csr_array(diags_array(1 / np.maximum(sds, 1e-300)) @ loadings))

    @classmethod
    def common(cls, sds: Floats) -> Self:
        """One error, which moves each row by its signed sd."""
        return cls(sds, np.ones((len(sds), 1), dtype=np.float16))

    @classmethod
    def of_groups(cls, sds: Floats, groups: Indices) -> Self:
        """One error for each group. A row whose group is −1 has none."""
        rows = np.flatnonzero(groups >= 0)
        shape = len(groups), groups.max() + 1
        membership = csr_array((np.ones(len(rows)), (rows, groups[rows])), shape=shape)
        return cls(np.where(groups >= 0, sds, 0), membership)

    def loadings(self, rows: Indices) -> Floats:
        """Some rows of the matrix that multiplies the standard normals."""
        directions = self.directions[rows]
        dense = directions.toarray() if isinstance(directions, csr_array) else directions
        return self.sds[rows, None] * dense


class Learnt(NamedTuple):
    """What known values have shown of the factors' standard normals.

    Along each of the orthonormal `axes`, their sd is `sds` in place of 1. Factors that were added
    later are not affected.
    """

    axes: Floats
    sds: Floats


@dataclass(frozen=True)
class Belief:
    """Each row's score is its mean, plus an error of its own, plus the errors that rows share.

    Attributes
    ----------
    means, own_variances : (n,) numbers
    factors : tuple of Factor
    undrawn_variances : (n,) numbers or 0
        A further variance that never changes the rows' order, and so has no part in the draws.
    learnt : Learnt or None
    """

    means: Floats
    own_variances: Floats
    factors: tuple[Factor, ...] = ()
    undrawn_variances: Floats | float = 0.0
    learnt: Learnt | None = None

    @cached_property
    def variances(self) -> Floats:
        """The variance of each row's score."""
        variances = (
            self.own_variances
            + self.undrawn_variances
            + sum(factor.sds**2 for factor in self.factors)
        )
        if self.learnt is None:
            return variances
        removed = self.learnt.axes * np.sqrt(1 - self.learnt.sds**2)
        removed_variances = sum(self.shared_errors(column) ** 2 for column in removed.T)
        return np.maximum(variances - removed_variances, self.own_variances)

    @property
    def n_shared_errors(self) -> int:
        """The number of standard normals that the factors multiply."""
        return sum(factor.directions.shape[1] for factor in self.factors)

    def rescaled(self, means: Floats, ratios: Floats | float) -> Self:
        """With new means, and each row's errors multiplied by its ratio."""
        return replace(
            self,
            means=means,
            own_variances=self.own_variances * ratios**2,
            factors=tuple(factor._replace(sds=factor.sds * ratios) for factor in self.factors),
            undrawn_variances=self.undrawn_variances * ratios**2,
        )

    def plus(self, *factors: Factor, own_variances: Floats | float = 0.0) -> Self:
        """With further errors."""
        return replace(
            self, own_variances=self.own_variances + own_variances, factors=self.factors + factors
        )

    def loadings(self, rows: Indices) -> Floats:
        """The factors' loadings of some rows, side by side."""
        return np.hstack([np.empty((len(rows), 0)), *(f.loadings(rows) for f in self.factors)])

    def covariance(self, rows: Indices) -> Floats:
        """The covariance of some rows' scores, before anything is learnt from known values."""
        loadings = self.loadings(rows)
        return loadings @ loadings.T + np.diag((self.own_variances + self.undrawn_variances)[rows])

    def shared_errors(self, normals: Floats) -> Floats:
        """Each row's shared error, given values of the factors' normals, laid end to end."""
        errors = np.zeros(len(self.means))
        start = 0
        for factor in self.factors:
            if start >= len(normals):
                break
            stop = start + factor.directions.shape[1]
            errors += factor.sds * (factor.directions @ normals[start:stop].astype(np.float32))
            start = stop
        return errors

    def draws(self, rng: np.random.Generator) -> Iterator[Floats]:
        """Joint draws of all the rows' scores, without end."""
        factors = tuple(Factor(f.sds, f.directions.astype(np.float32)) for f in self.factors)
        fast = replace(self, factors=factors)  # NumPy has no fast product of half floats.
        own_sds = np.sqrt(self.own_variances)
        while True:
            normals = rng.standard_normal(self.n_shared_errors)
            if self.learnt is not None:
                axes, sds = self.learnt
                seen = normals[: len(axes)]
                seen -= axes @ ((1 - sds) * (seen @ axes))
            own_errors = own_sds * rng.standard_normal(len(own_sds))
            yield self.means + fast.shared_errors(normals) + own_errors
