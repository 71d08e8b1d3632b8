"""The least-squares term of the elastic net's objective."""

from dataclasses import dataclass

import numpy as np

from linreg_core.estimators.input_validation import Floats, Indices
from linreg_core.estimators.solver import compute_cross_products


@dataclass
class SquaredLoss:
    """The loss ``|y - X beta|² / 2n``, stored as a Gram matrix or as ``X``, whichever is faster.

    Attributes
    ----------
    n : int
        The number of observations.
    Xty : ndarray of shape (k,)
        ``X'y / n``.
    x_rms : ndarray of shape (k,)
        The root mean square of each column, which sets the scale of its rounding errors.
    y_rms : float
        The root mean square of y.
    gram : ndarray of shape (k, k), or None
        ``X'X / n``, if it has been computed.
    Xt : ndarray of shape (k, n)
        ``X'``. It is used only while ``gram`` is None.
    """

    n: int
    Xty: Floats
    x_rms: Floats
    y_rms: float
    gram: Floats | None
    Xt: Floats

    @classmethod
    def from_cross_products(cls, n: int, XtX: Floats, Xty: Floats, yty: float) -> "SquaredLoss":
        """Build the loss from the sums ``X'X`` (k, k), ``X'y`` (k,) and ``y'y`` over n rows."""
        gram = XtX / n
        return cls(n, Xty / n, np.sqrt(gram.diagonal()), (yty / n) ** 0.5, gram, np.empty(0))

    @classmethod
    def from_data(cls, X: Floats, y: Floats, is_single_penalty: bool = False) -> "SquaredLoss":
        """Build the loss from the data.

        Parameters
        ----------
        X : ndarray of shape (n, k)
        y : ndarray of shape (n,)
        is_single_penalty : bool
            Whether only one penalty will be solved. It may activate few of many columns, so
            the Gram matrix is then not precomputed for large k.

        Returns
        -------
        SquaredLoss
        """
        n, k = X.shape
        if k <= n and not (is_single_penalty and k > 150):
            return cls.from_cross_products(n, *compute_cross_products(X, y), float(y @ y))
        x_rms = np.sqrt(np.einsum("ij,ij->j", X, X) / n)
        return cls(n, y @ X / n, x_rms, float(y @ y / n) ** 0.5, None, X.T)

    @property
    def is_wide(self) -> bool:
        """Whether k > n."""
        return len(self.x_rms) > self.n

    def scale_columns(self, scales: Floats) -> None:
        """Replace ``X`` with ``X diag(scales)``, where ``scales`` has shape (k,)."""
        if self.gram is None:
            self.Xt = self.Xt * scales[:, None]
        else:
            self.gram = self.gram * np.outer(scales, scales)
        self.Xty, self.x_rms = self.Xty * scales, self.x_rms * scales

    def compute_negative_gradient(self, beta: Floats) -> Floats:
        """Compute ``X'(y - X beta) / n``.

        Parameters
        ----------
        beta : ndarray of shape (k,)

        Returns
        -------
        ndarray of shape (k,)
        """
        if self.gram is None:
            return self.Xty - self.Xt @ (beta @ self.Xt) / self.n
        return self.Xty - self.gram @ beta

    def compute_hessian(self, rows: Indices, columns: Indices) -> Floats:
        """Compute a block of the Hessian ``X'X / n``.

        Parameters
        ----------
        rows : ndarray of shape (p,)
        columns : ndarray of shape (q,)

        Returns
        -------
        ndarray of shape (p, q)
            A new array, which the caller may overwrite.
        """
        if self.gram is None:
            if self.is_wide or 5 * len(columns) < len(self.x_rms):
                return self.Xt[rows] @ self.Xt[columns].T / self.n
            # With a fifth of the columns in use, it is faster to cache the whole matrix.
            self.gram = self.Xt @ self.Xt.T / self.n
        return self.gram.take(rows, 0).take(columns, 1)
