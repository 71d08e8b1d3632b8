"""Ridge, the elastic net and the adaptive lasso.

None of them standardises the columns, and none penalises a constant column.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from linreg_core.estimators.input_validation import (
    Design,
    Floats,
    center_columns,
    validate_data,
    validate_float,
    validate_vector,
)
from linreg_core.estimators.penalized.coordinate_descent import solve_path
from linreg_core.estimators.penalized.loss import SquaredLoss
from linreg_core.estimators.solver import invert_cholesky_factor, solve_coefficients
from linreg_core.exceptions import DependentColumnsError


def ridge(X: ArrayLike, y: ArrayLike, lam: float) -> Floats:
    """Fit ridge regression: minimise ``|y - X beta|² + lam |beta|²``.

    Parameters
    ----------
    X : array_like of shape (n, k)
        The design matrix. It is not standardised, and a constant column is not penalised.
    y : array_like of shape (n,)
        The response.
    lam : float
        The non-negative penalty.

    Returns
    -------
    ndarray of shape (k,)
        The coefficients.
    """
    problem = _Problem.from_data(X, y)
    return problem.restore_intercept(_solve_ridge(problem, validate_float(lam, "lam")))


def elastic_net(
    X: ArrayLike, y: ArrayLike, lam: float, alpha: float = 1.0, beta0: ArrayLike | None = None
) -> Floats:
    """Minimise ``|y - X beta|² / 2n + lam (alpha |beta|₁ + (1 - alpha) |beta|² / 2)``.

    Parameters
    ----------
    X : array_like of shape (n, k)
        The design matrix. It is not standardised, and a constant column is not penalised.
    y : array_like of shape (n,)
        The response.
    lam : float
        The non-negative penalty.
    alpha : float, default 1
        The mixing parameter, in [0, 1]: 1 is the lasso, and 0 is :func:`ridge` with a penalty
        of ``n * lam``.
    beta0 : array_like of shape (k,), optional
        A warm start. It affects the running time, not the minimum.

    Returns
    -------
    ndarray of shape (k,)
        The coefficients.

    Raises
    ------
    ConvergenceError
        If the optimality conditions do not hold within the iteration limit.
    """
    problem = _Problem.from_data(X, y)
    initial_beta = None if beta0 is None else problem.design.validate_coefficients(beta0, "beta0")
    return _fit_path(problem, np.array([validate_float(lam, "lam")]), alpha, initial_beta)[0]


def elastic_net_path(X: ArrayLike, y: ArrayLike, lams: ArrayLike, alpha: float = 1.0) -> Floats:
    """Compute the regularisation path of :func:`elastic_net`.

    The penalties are solved in decreasing order, each with a warm start from the previous one.

    Parameters
    ----------
    X : array_like of shape (n, k)
        The design matrix. It is not standardised, and a constant column is not penalised.
    y : array_like of shape (n,)
        The response.
    lams : array_like of shape (m,)
        Non-negative penalties, in any order.
    alpha : float, default 1
        The mixing parameter, in [0, 1]: 1 is the lasso, and 0 is ridge.

    Returns
    -------
    ndarray of shape (m, k)
        One row of coefficients per penalty, in the order of ``lams``.
    """
    return _fit_path(_Problem.from_data(X, y), validate_penalties(lams), alpha)


def adaptive_lasso(
    X: ArrayLike, y: ArrayLike, lam: float, gamma: float = 1.0, pilot: ArrayLike | None = None
) -> Floats:
    """Fit the adaptive lasso: minimise ``|y - X beta|² / 2n + lam sum(|beta| / |pilot|^gamma)``.

    A coefficient with a large pilot estimate has a small penalty.

    Parameters
    ----------
    X : array_like of shape (n, k)
        The design matrix. It is not standardised, and a constant column is not penalised.
    y : array_like of shape (n,)
        The response.
    lam : float
        The non-negative penalty.
    gamma : float, default 1
        The non-negative exponent of the adaptive weights.
    pilot : array_like of shape (k,), optional
        An initial estimate of the coefficients. The default is OLS, which requires k <= n.

    Returns
    -------
    ndarray of shape (k,)
        The coefficients.
    """
    lam, gamma = validate_float(lam, "lam"), validate_float(gamma, "gamma")
    problem = _Problem.from_data(X, y)
    pilot_beta = (
        _solve_ridge(problem, 0.0)
        if pilot is None
        else problem.design.validate_coefficients(pilot, "pilot")
    )
    if lam == 0:
        return problem.restore_intercept(_solve_ridge(problem, 0.0))
    # The adaptive lasso is the lasso on columns multiplied by |pilot|^gamma.
    loss, scales = SquaredLoss.from_data(problem.X, problem.y), np.abs(pilot_beta) ** gamma
    loss.scale_columns(scales)
    return problem.restore_intercept(scales * solve_path(loss, np.array([lam]), 1.0)[0])


def validate_penalties(lams: ArrayLike) -> Floats:
    """Convert ``lams`` to a vector of non-negative floats."""
    values = validate_vector(lams, "lams")
    validate_float(float(values.min()), "Each of lams")
    return values


@dataclass(frozen=True)
class _Problem:
    """The data of a penalised regression. Centring exempts the intercept from the penalty.

    Attributes
    ----------
    design : Design
        The original design.
    X : ndarray of shape (n, k)
        Its values, centred if it has a constant column.
    y : ndarray of shape (n,)
        The response, centred likewise.
    x_means : ndarray of shape (k,), or None
        The column means, or None if the data are not centred.
    y_mean : float
        The mean subtracted from the response.
    """

    design: Design
    X: Floats
    y: Floats
    x_means: Floats | None = None
    y_mean: Floats | float = 0.0

    @classmethod
    def from_data(cls, X: ArrayLike, y: ArrayLike) -> "_Problem":
        """Validate the data, and centre them if ``X`` has a constant column."""
        design, response = validate_data(X, y)
        if len(design.constant_columns) > 1:
            raise DependentColumnsError(
                f"X is constant in {design.format_columns(design.constant_columns)}, and constants "
                "are not penalised, so their coefficients are not identified. Keep only one."
            )
        if not design.constant_columns:
            return cls(design, design.values, response)
        (values, x_means), (response, y_mean) = map(center_columns, (design.values, response))
        return cls(design, values, response, x_means, y_mean)

    def restore_intercept(self, beta: Floats) -> Floats:
        """Set the coefficient of the constant column c to ``(y_mean - x_means @ slopes) / c``.

        Parameters
        ----------
        beta : ndarray of shape (k,) or (m, k)
            The coefficients for the centred data. They are modified in place.

        Returns
        -------
        ndarray
            ``beta``.
        """
        if self.x_means is not None:
            (j,) = self.design.constant_columns
            beta[..., j] = 0
            beta[..., j] = (self.y_mean - beta @ self.x_means) / self.x_means[j]
        return beta


def _solve_ridge(problem: _Problem, lam: float) -> Floats:
    """Compute the (k,) slopes ``(X'X + lam I)⁻¹ X'y``, as ``X'(XX' + lam I)⁻¹ y`` if k > n."""
    X, y, design = problem.X, problem.y, problem.design
    if lam == 0:
        return solve_coefficients(design.values, y, design)[0]
    if len(X) >= X.shape[1]:
        return solve_coefficients(X, y, design, l2=lam)[0]
    R_inv = invert_cholesky_factor(X @ X.T + lam * np.eye(len(X)))
    return _solve_wide_ridge_by_qr(X, y, lam) if R_inv is None else R_inv @ (y @ R_inv) @ X


def _solve_wide_ridge_by_qr(X: Floats, y: Floats, lam: float) -> Floats:
    """Solve ridge from the minimum-norm ``(beta, u)`` with ``X beta + sqrt(lam) u = y``.

    Parameters
    ----------
    X : ndarray of shape (n, k)
    y : ndarray of shape (n,)
    lam : float
        The positive penalty.

    Returns
    -------
    ndarray of shape (k,)
    """
    system = np.vstack([X.T, np.sqrt(lam) * np.eye(len(X))])
    # Sorting the rows by decreasing magnitude keeps QR accurate for columns of X in small units.
    order = np.argsort(-np.abs(system).max(axis=1))
    Q, R, pivots = linalg.qr(system[order], mode="economic", pivoting=True)
    solution = Q @ linalg.solve_triangular(R, y[pivots], trans="T")
    return solution[order.argsort()[: X.shape[1]]]


def solve_ridge_path(X: Floats, y: Floats, lams: Floats) -> Floats:
    """Compute ``V diag(d / (d² + lam)) U'y`` for each penalty, where ``X = U diag(d) V'``.

    Parameters
    ----------
    X : ndarray of shape (n, k)
        Standardised columns.
    y : ndarray of shape (n,)
    lams : ndarray of shape (m,)
        Positive penalties, on the scale of :func:`ridge`.

    Returns
    -------
    ndarray of shape (m, k)
    """
    is_tall = len(X) >= X.shape[1]
    eigenvalues, eigenvectors = np.linalg.eigh(X.T @ X if is_tall else X @ X.T)
    if eigenvalues[0] + lams.min() > 1e-6 * eigenvalues[-1]:
        path = (
            (y @ X if is_tall else y)
            @ eigenvectors
            / (eigenvalues + lams[:, None])
            @ eigenvectors.T
        )
        return path if is_tall else path @ X
    U, d, Vt = np.linalg.svd(X, full_matrices=False)  # slower, but more accurate for small d
    return (y @ U) * d / (d**2 + lams[:, None]) @ Vt


def _fit_path(
    problem: _Problem, lams: Floats, alpha: float, initial_beta: Floats | None = None
) -> Floats:
    """Return the (m, k) elastic net coefficients. OLS and wide ridge use their closed forms."""
    alpha = validate_float(alpha, "alpha", 1)
    n, k = problem.X.shape
    has_closed_form = (lams == 0) | (alpha == 0 and k > n)
    path = np.empty((len(lams), k))
    if not has_closed_form.all():
        loss = SquaredLoss.from_data(problem.X, problem.y, is_single_penalty=len(lams) == 1)
        path[~has_closed_form] = solve_path(loss, lams[~has_closed_form], alpha, initial_beta)
    for i in has_closed_form.nonzero()[0]:
        path[i] = _solve_ridge(problem, n * lams[i])
    return problem.restore_intercept(path)
