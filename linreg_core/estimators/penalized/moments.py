"""Means and cross-products of overlapping training sets, from one pass over the data.

The rows are partitioned into groups that no training set splits. A set's sum of squares is then
the sum within its groups plus the sum between their means, as in an analysis of variance.
"""

from functools import reduce

import numpy as np

from linreg_core.estimators.groups import Groups, encode_groups
from linreg_core.estimators.input_validation import Floats, Indices, center_columns
from linreg_core.estimators.penalized.loss import SquaredLoss


def partition_rows(training_sets: list[Indices], n: int) -> Groups:
    """Partition n rows so that a group's rows have equal multiplicity in each training set."""
    multiplicities = (np.bincount(rows, minlength=n) for rows in training_sets)
    return reduce(Groups.intersect_groups, map(encode_groups, multiplicities))


class GroupMoments:
    """The first and second moments of ``[X y]`` in each of G groups.

    Parameters
    ----------
    X : ndarray of shape (n, k)
    y : ndarray of shape (n,)
    groups : Groups
        The result of :func:`partition_rows`.

    Attributes
    ----------
    means : ndarray of shape (G, k + 1)
        Each group's column means.
    within : ndarray of shape (G, k + 1, k + 1)
        Each group's cross-products about those means.
    """

    def __init__(self, X: Floats, y: Floats, groups: Groups) -> None:
        self.groups, k = groups, X.shape[1]
        self.means = np.empty((len(groups), k + 1))
        self.within = np.empty((len(groups), k + 1, k + 1))
        for g in range(len(groups)):
            rows = np.flatnonzero(groups.codes == g)
            deviations, self.means[g] = center_columns(np.column_stack([X[rows], y[rows]]))
            self.within[g] = deviations.T @ deviations

    def pool_groups(self, rows: Indices) -> tuple[SquaredLoss, Floats, Floats]:
        """Pool the groups of one training set.

        If the set draws ``c_g`` rows from group g, of size ``n_g``, its centred cross-products
        are ``sum(c_g / n_g within_g + c_g d_g d_g')``, where ``d_g`` is the group's mean minus
        the set's.

        Parameters
        ----------
        rows : ndarray of shape (n_train,)

        Returns
        -------
        loss : SquaredLoss
            The loss on the centred training set.
        x_means : ndarray of shape (k,)
        y_mean : float
        """
        counts = np.bincount(self.groups.codes[rows], minlength=len(self.groups))
        origin = self.means[counts.argmax()]  # so that a constant column centres to exactly zero
        means = origin + counts @ (self.means - origin) / len(rows)
        between = (self.means - means) * np.sqrt(counts)[:, None]
        total = np.tensordot(counts / self.groups.sizes, self.within, 1) + between.T @ between
        loss = SquaredLoss.from_cross_products(
            len(rows), total[:-1, :-1], total[-1, :-1], total[-1, -1]
        )
        return loss, means[:-1], means[-1]
