"""Absorption of one or two sets of fixed effects, without forming their dummies.

Let ``D1`` and ``D2`` be the dummies of the two factors, with G1 >= G2 levels, and ``M1`` the
annihilator matrix of ``D1``, which subtracts group means. By the Frisch-Waugh-Lovell theorem, the
second factor is removed by regressing ``M1 X`` on ``M1 D2``. Those normal equations have one
unknown per level, and conjugate gradients solve them from the contingency table ``D1'D2`` alone.
"""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from linreg_core.estimators.groups import Groups
from linreg_core.estimators.input_validation import Floats, Indices
from linreg_core.estimators.solver import split_blocks
from linreg_core.exceptions import ConvergenceError, InputError

MAX_LEVEL_PAIRS = 50_000_000  # two-way leverages need the dense (G1, G2) contingency table


class FixedEffects:
    """The column space of the dummies ``D = [D1 D2]`` of one or two factors.

    Parameters
    ----------
    factors : list of Groups
        One or two partitions of the n rows.

    Attributes
    ----------
    factors : list of Groups
        The factors, by decreasing number of levels.
    rank : int
        The rank of ``D``: G1, or G1 + G2 minus the number of connected components.
    """

    def __init__(self, factors: list[Groups]) -> None:
        self.factors = sorted(factors, key=len, reverse=True)
        self.rank = len(self.factors[0])
        if len(factors) == 2:
            first, second = self.factors
            self._counts = _count_pairs(first.codes, second.codes, (len(first), len(second)))
            # Each connected component has one redundant level, whose effect is fixed at zero.
            self._is_free = np.ones(len(second), dtype=bool)
            self._is_free[np.unique(_label_components(first, second), return_index=True)[1]] = False
            self.rank += int(self._is_free.sum())

    def demean_columns(self, X: Floats) -> Floats:
        """Apply the within transformation, ``X - D (D'D)⁺ D'X``.

        Parameters
        ----------
        X : ndarray of shape (n, k)

        Returns
        -------
        ndarray of shape (n, k)
            The residuals from regressing each column on the dummies.
        """
        first, second = self.factors[0], self.factors[-1]
        means = first.sum_rows(X) / first.sizes[:, None]
        effects = [means]
        if len(self.factors) == 2:
            effects.append(self._solve_second_effects(second.sum_rows(X) - self._counts.T @ means))
            means -= self._counts @ effects[1] / first.sizes[:, None]
        demeaned = np.empty(X.shape)
        for rows in split_blocks(len(X)):
            demeaned[rows] = X[rows]
            for factor, effect in zip(self.factors, effects, strict=True):
                demeaned[rows] -= effect.take(factor.codes[rows], axis=0)
        return demeaned

    def count_parameters(self, clusters: list[Groups]) -> int:
        """Count the absorbed parameters for the small-sample correction.

        Parameters
        ----------
        clusters : list of Groups
            The covariance's zero, one or two clusterings.

        Returns
        -------
        int
            ``rank``, except that factors nested in the clusters count as one constant.
        """
        nested = [factor for factor in self.factors if any(map(factor.is_nested_in, clusters))]
        if len(nested) == len(self.factors):
            return 1
        return self.rank - sum(len(factor) - 1 for factor in nested)

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of ``D (D'D)⁺ D'``, of shape (n,).

        A row in level i of the first factor has ``1 / n_i + z' (D2'M1 D2)⁻¹ z``, where ``z`` is
        its row of ``M1 D2``. With one factor there is no second term.
        """
        first, second = self.factors[0], self.factors[-1]
        if len(self.factors) == 1:
            return 1 / first.sizes[first.codes]
        if len(first) * len(second) > MAX_LEVEL_PAIRS:
            raise InputError(
                f"effects has {len(first):,} by {len(second):,} levels, which exceeds the limit of "
                f"{MAX_LEVEL_PAIRS:,} pairs for leverages. Use cov='hc' or cov='cluster', which "
                "need no leverages."
            )
        dummy_means = csr_array(self._counts).toarray() / first.sizes[:, None]
        gram = np.diag(second.sizes) - self._counts.T @ dummy_means
        free_block = np.ix_(self._is_free, self._is_free)
        inverse = np.zeros_like(gram)
        inverse[free_block] = np.linalg.inv(gram[free_block])
        # Expand the quadratic form in z = (unit vector of level t) - dummy_means[i].
        cross_term = dummy_means @ inverse
        first_term = 1 / first.sizes + np.einsum("ij,ij->i", cross_term, dummy_means)
        i, t = first.codes, second.codes
        return first_term[i] - 2 * cross_term[i, t] + inverse.diagonal()[t]

    def _solve_second_effects(self, sums: Floats) -> Floats:
        """Solve ``(D2'M1 D2) effects = sums`` by conjugate gradients, for all columns at once.

        The preconditioner is ``D2'D2``, the diagonal matrix of the group sizes.

        Parameters
        ----------
        sums : ndarray of shape (G2, k)
            ``D2'M1 X``.

        Returns
        -------
        ndarray of shape (G2, k)
            The second factor's effects, zero at the redundant levels.

        Raises
        ------
        ConvergenceError
            If the iteration limit is reached.
        """
        first_sizes, sizes = (factor.sizes[:, None] for factor in self.factors)
        counts, is_free = self._counts, self._is_free[:, None]
        effects, residual = np.zeros_like(sums), sums * is_free
        direction = residual / sizes
        error = (residual * direction).sum(axis=0)
        tolerance, max_iterations = 1e-28 * error, 10 * len(sizes) + 100
        for _ in range(max_iterations):
            is_active = error > tolerance
            if not is_active.any():
                return effects
            product = is_free * (sizes * direction - counts.T @ (counts @ direction / first_sizes))
            step = is_active * error / np.where(is_active, (direction * product).sum(axis=0), 1)
            effects += step * direction
            residual -= step * product
            previous_error, error = error, (residual**2 / sizes).sum(axis=0)
            direction = (
                residual / sizes
                + is_active * error / np.where(is_active, previous_error, 1) * direction
            )
        raise ConvergenceError(
            f"Demeaning did not converge in {max_iterations} iterations. "
            "Add one of the two effects to X as dummies."
        )


def _label_components(first: Groups, second: Groups) -> Indices:
    """Label each level of ``second`` with its connected component. The shape is (G2,)."""
    # Link all the levels that occur in a group of the first factor to any one of them.
    representatives = np.empty(len(first), dtype=np.intp)
    representatives[first.codes] = second.codes
    adjacency = _count_pairs(representatives[first.codes], second.codes, (len(second), len(second)))
    return connected_components(adjacency, directed=False)[1]


def _count_pairs(rows: Indices, columns: Indices, shape: tuple[int, int]) -> Any:
    """Build the contingency table of two arrays of codes. It is sparse if most cells are zero."""
    size = shape[0] * shape[1]
    if size > 2 * len(rows):
        return csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)
    return np.bincount(rows * shape[1] + columns, minlength=size).reshape(shape).astype(float)
