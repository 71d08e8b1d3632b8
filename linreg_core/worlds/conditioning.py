"""Least-squares problems with a given condition number and a known exact solution."""

import numpy as np
from numpy.typing import ArrayLike

from linreg_core.worlds.monte_carlo import Array, validate_range


def conditioned_world(
    seed: int = 0,
    *,
    condition: float = 1e6,
    residual: float = 0.0,
    n: int = 50,
    k: int = 6,
    beta: ArrayLike | None = None,
) -> tuple[Array, Array, Array]:
    r"""Generate a least-squares problem with a given condition number.

    .. math:: X = U \operatorname{diag}(s) V', \qquad s_j = \kappa^{-(j - 1)/(k - 1)}, \qquad
        y = X\beta + r \, \lVert X\beta \rVert \, u

    :math:`U` and :math:`V` are random with orthonormal columns. The unit vector :math:`u` is
    orthogonal to :math:`X`, so the solution is :math:`\beta` for any :math:`r`.

    Parameters
    ----------
    seed : int
        Random seed.
    condition : float
        The condition number :math:`\kappa` of ``X``, at least 1.
    residual : float
        The ratio :math:`r` of the norm of the residuals to the norm of the fitted values.
    n : int
        Number of observations.
    k : int
        Number of regressors, from 2 to ``n - 1``.
    beta : array_like, optional
        The least-squares solution, whose length replaces ``k``. By default 1, 2, …, k.

    Returns
    -------
    X : ndarray of shape (n, k)
        The design matrix.
    y : ndarray of shape (n,)
        The dependent variable.
    beta : ndarray of shape (k,)
        The least-squares solution.
    """
    validate_range(1, np.inf, condition=condition)
    k = k if beta is None else np.size(beta)
    validate_range(2, n - 1, k=k)
    beta = np.arange(1.0, k + 1) if beta is None else np.ravel(beta).astype(float)
    draw_normal = np.random.default_rng(seed).standard_normal
    U, V = np.linalg.qr(draw_normal((n, k + 1))).Q, np.linalg.qr(draw_normal((k, k))).Q
    X = U[:, :k] * condition ** -np.linspace(0, 1, k) @ V.T
    fitted = X @ beta
    return X, fitted + residual * np.linalg.norm(fitted) * U[:, k], beta
