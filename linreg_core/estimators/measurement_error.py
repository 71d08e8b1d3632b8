"""Slope estimators for a regressor that is measured with error."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from linreg_core.estimators.input_validation import (
    Design,
    Floats,
    check_indexes,
    check_time_order,
    validate_float,
    validate_integer,
    validate_vector,
)
from linreg_core.estimators.solver import solve_coefficients
from linreg_core.exceptions import EstimationError, InputError


@dataclass(frozen=True)
class Line:
    """The line ``y = intercept + slope * x``.

    Attributes
    ----------
    slope : float
        The change in y per unit of x.
    intercept : float
        The value of y at x = 0.
    """

    slope: float
    intercept: float


def tls(x: ArrayLike, y: ArrayLike) -> Line:
    """Fit total least squares: minimise the squared perpendicular distances ``sum(dy² + dx²)``.

    It is :func:`deming` with equal error variances, and so depends on the units of x and y.

    Parameters
    ----------
    x, y : array_like of shape (n,)
        The regressor and the response, both measured with error.

    Returns
    -------
    Line
        The fitted line.
    """
    return deming(x, y, 1.0)


def deming(x: ArrayLike, y: ArrayLike, ratio: float) -> Line:
    """Fit Deming regression: minimise ``sum(dy² + ratio * dx²)``.

    The slope is ``(d + sqrt(d² + 4 ratio Sxy²)) / (2 Sxy)``, where ``d = Syy - ratio Sxx`` and
    each S is a centred sum of squares or products.

    Parameters
    ----------
    x, y : array_like of shape (n,)
        The regressor and the response, both measured with error.
    ratio : float
        The error variance of y divided by that of x. As it grows, the line tends to OLS.

    Returns
    -------
    Line
        The fitted line.

    Raises
    ------
    EstimationError
        If the line is vertical or not unique.
    """
    ratio = validate_float(ratio, "ratio", closed=False)
    xs, ys = _validate_pair(x, y, 2)
    x_mean, y_mean = float(xs.mean()), float(ys.mean())
    dx, dy = xs - x_mean, ys - y_mean
    sxx, sxy, syy = float(dx @ dx), float(dx @ dy), float(dy @ dy)
    d = syy - ratio * sxx
    if d >= 0 and abs(sxy) <= 1e-14 * math.sqrt(sxx) * math.sqrt(syy):
        raise EstimationError(
            f"x and y are uncorrelated and var(y) >= ratio * var(x) at ratio={ratio:g}, so the "
            "line is vertical or not unique. Check the ratio of error variances, or use ols."
        )
    radical = math.hypot(d, 2 * math.sqrt(ratio) * sxy)
    # Two forms of the same root of a quadratic; each avoids cancellation for one sign of d.
    slope = (d + radical) / (2 * sxy) if d > 0 else 2 * ratio * sxy / (radical - d)
    return Line(slope, y_mean - slope * x_mean)


def roll_attenuation(x: ArrayLike) -> float:
    """Compute Roll's estimate of the attenuation factor, ``1 + 2 rho``.

    ``rho`` is the first-order autocorrelation of x: the mean of the n - 1 centred products
    divided by the mean of the n centred squares.

    Parameters
    ----------
    x : array_like of shape (n,)
        The recorded changes, in time order.

    Returns
    -------
    float
        The attenuation factor. Divide an OLS slope by it to correct the slope.

    Raises
    ------
    EstimationError
        If ``rho <= -0.5``, so that the factor is not positive.
    """
    check_time_order(x)
    changes = _validate_regressor(x, 3)
    changes = changes - changes.mean()
    n = len(changes)
    rho = float(changes[1:] @ changes[:-1] / (n - 1) / (changes @ changes / n))
    if rho <= -0.5:
        raise EstimationError(
            f"Roll's correction is undefined: the first-order autocorrelation of x is {rho:.3f}, "
            "but must exceed -0.5. Use changes over a longer horizon."
        )
    return 1 + 2 * rho


def dimson_slope(x: ArrayLike, y: ArrayLike, lags: int = 1) -> float:
    """Compute Dimson's slope for stale prices, ``sum(b_j)``.

    The regression is ``y[t] = a + sum(b_j x[t + j]) + e[t]``, for j from ``-lags`` to ``lags``.

    Parameters
    ----------
    x, y : array_like of shape (n,)
        The regressor and the response, in time order.
    lags : int, default 1
        The number of lags of x, and of leads.

    Returns
    -------
    float
        The sum of the coefficients on x.
    """
    lags = validate_integer(lags, "lags")
    xs, ys = _validate_pair(x, y, 4 * lags + 3)
    check_time_order(x, y)
    shifted = sliding_window_view(xs - xs.mean(), len(xs) - 2 * lags)
    X = np.vstack([np.ones(shifted.shape[1]), shifted]).T
    names = ["const", *(f"x[t{shift:+d}]" for shift in range(-lags, lags + 1))]
    beta, _ = solve_coefficients(X, ys[lags : len(ys) - lags], Design(X, names))
    return float(beta[1:].sum())


def two_scale_slope(x: ArrayLike, y: ArrayLike, horizon: int = 5) -> float:
    """Compute the two-scale slope, ``(Ch - C1) / (Vh - V1)``.

    C is the covariance of x and y, and V the variance of x, over one period and over overlapping
    sums of h periods. Measurement errors in the level of x add equally to ``Vh`` and ``V1``, and
    so cancel.

    Parameters
    ----------
    x, y : array_like of shape (n,)
        One-period changes of the regressor and the response, in time order.
    horizon : int, default 5
        The number of periods h, at least 2.

    Returns
    -------
    float
        The corrected slope.

    Raises
    ------
    EstimationError
        If ``Vh <= V1``.
    """
    horizon = validate_integer(horizon, "horizon", 2)
    xs, ys = _validate_pair(x, y, horizon + 2)
    check_time_order(x, y)
    window = np.ones(horizon)
    x_sums, y_sums = np.convolve(xs, window, "valid"), np.convolve(ys, window, "valid")
    covariance, variance = _compute_moments(x_sums, y_sums) - _compute_moments(xs, ys)
    if variance <= 0:
        raise EstimationError(
            f"The two-scale slope is undefined: the variance of x over horizon={horizon} periods "
            "does not exceed that over one, as for pure noise. Use a longer horizon or more data."
        )
    return float(covariance / variance)


def _compute_moments(x: Floats, y: Floats) -> Floats:
    """Compute ``[cov(x, y), var(x)]``, with divisor n - 1."""
    dx = x - x.mean()
    return np.array([dx @ (y - y.mean()), dx @ dx]) / (len(x) - 1)


def _validate_pair(x: ArrayLike, y: ArrayLike, min_length: int) -> tuple[Floats, Floats]:
    """Convert a regressor and a response to aligned vectors."""
    check_indexes(x=x, y=y)
    xs = _validate_regressor(x, min_length)
    return xs, validate_vector(y, "y", len(xs))


def _validate_regressor(x: ArrayLike, min_length: int) -> Floats:
    """Convert ``x`` to a non-constant vector of at least ``min_length`` values."""
    values = validate_vector(x, "x")
    if len(values) < min_length:
        raise InputError(f"Too few rows: x has {len(values)}; expected at least {min_length}.")
    if values[0] == values[-1] and (values == values[0]).all():
        raise InputError(f"x does not vary: every value is {values[0]:g}.")
    return values
