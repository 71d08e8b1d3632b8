"""A Cholesky factor that is updated as columns enter and leave the lasso's active set.

Factorising m columns costs O(m³) operations. Adding or removing one costs O(m²).
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import blas, lapack

from linreg_core.estimators.input_validation import Floats, Indices


class ActiveSet:
    """The m active columns A, and the upper triangular ``R`` of their penalised Hessian.

    ``R'R = H[A, A] + diag(l2 + damping[A])``, where ``H = X'X / n``.

    Parameters
    ----------
    compute_hessian : callable
        Returns the block of ``H`` for arrays of row and column indices.
    damping : ndarray of shape (k,)
        A small addition to the diagonal.

    Attributes
    ----------
    columns : ndarray of shape (m,)
        The indices A, in order of entry.
    """

    def __init__(
        self, compute_hessian: Callable[[Indices, Indices], Floats], damping: Floats
    ) -> None:
        self._compute_hessian, self.damping = compute_hessian, damping
        self.columns: Indices = np.arange(0)
        self._l2 = 0.0
        self._R = np.empty((32, 32), order="F")  # a growable buffer; R is its top left block

    def update_factor(self, beta: Floats, l2: float) -> bool:
        """Set the active columns to the support of ``beta``, and update ``R``.

        Parameters
        ----------
        beta : ndarray of shape (k,)
        l2 : float
            The L2 penalty.

        Returns
        -------
        bool
            Whether the factorisation succeeded.
        """
        if l2 != self._l2:  # the whole diagonal has changed, so the factor cannot be reused
            self._l2, self.columns = l2, self.columns[:0]
        active_beta = beta[self.columns]
        if np.count_nonzero(active_beta) < len(active_beta):
            for index in (active_beta == 0).nonzero()[0][::-1].tolist():
                self._remove_column(index)
        if np.count_nonzero(beta) == len(self.columns):
            return True
        is_entering = beta != 0
        is_entering[self.columns] = False
        return self._add_columns(is_entering.nonzero()[0])

    def solve_system(self, rhs: Floats) -> Floats:
        """Solve ``R'R x = rhs`` for x. Both have shape (m,)."""
        R = self._R[:, : len(self.columns)]  # LAPACK reads the top (m, m) block, without a copy
        return lapack.dtrtrs(R, lapack.dtrtrs(R, rhs, trans=1)[0])[0]

    def _add_columns(self, entering: Indices) -> bool:
        """Extend ``R`` to ``[[R, R12], [0, R22]]``.

        With ``H12`` and ``H22`` the new blocks of the penalised Hessian, ``R'R12 = H12``, and
        ``R22`` is the Cholesky factor of the Schur complement ``H22 - R12'R12``.

        Parameters
        ----------
        entering : ndarray of shape (p,)
            The indices of the new columns.

        Returns
        -------
        bool
            Whether the Schur complement is positive definite. If not, no column is added.
        """
        columns = np.concatenate([self.columns, entering])
        m, size = len(self.columns), len(columns)
        block = self._compute_hessian(entering, columns)
        block.ravel()[m :: size + 1] += self._l2 + self.damping[entering]
        if size > len(self._R):
            previous, self._R = self._R, np.empty((2 * size, 2 * size), order="F")
            self._R[:m, :m] = previous[:m, :m]
        R, schur = self._R, block[:, m:].T
        if m:
            # Not dtrtrs, which uses every thread for several right-hand sides, however short.
            R[:m, m:size] = R12 = blas.dtrsm(1.0, R[:m, :m], block[:, :m].T, trans_a=1)
            schur = schur - R12.T @ R12
        R[m:size, m:size], info = lapack.dpotrf(schur, overwrite_a=True)
        if not info:
            self.columns = columns
        return not info

    def _remove_column(self, i: int) -> None:
        """Delete column i of ``R``, and restore the triangular form by a QR update with row i."""
        R, m = self._R, len(self.columns)
        if i < m - 1:
            tail = slice(i + 1, m)
            R[:i, i : m - 1] = R[:i, tail]
            block_size = min(8, m - 1 - i)
            R[i : m - 1, i : m - 1] = lapack.dtpqrt(0, block_size, R[tail, tail], R[[i], tail])[0]
        self.columns = np.concatenate([self.columns[:i], self.columns[i + 1 :]])
