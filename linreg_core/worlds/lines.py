"""Simple regressions with an intercept, vectorised over replications (one per row)."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from linreg_core.exceptions import InputError
from linreg_core.worlds.monte_carlo import Array, validate_range


@dataclass(frozen=True)
class Lines:
    """The result of :func:`fit_lines`.

    Attributes
    ----------
    slope : ndarray of shape (replications,)
        The estimated slopes.
    resid : ndarray of shape (replications, n)
        The residuals, times the square roots of the weights.
    x : ndarray of shape (n,) or (replications, n)
        The centred regressor, times the square roots of the weights.
    leverage : ndarray of shape (n,) or (replications, n)
        The diagonal of the hat matrix.
    """

    slope: Array
    resid: Array
    x: Array
    leverage: Array

    def se(self, cov: str) -> Array:
        """Compute the standard errors of the slopes.

        Parameters
        ----------
        cov : {"classical", "hc0", "hc", "hc2", "hc3"}
            The covariance estimator, as in :func:`~linreg_core.ols`.

        Returns
        -------
        ndarray of shape (replications,)
            The standard errors.
        """
        n, sxx = self.resid.shape[-1], np.sum(self.x**2, axis=-1)
        if cov == "classical":
            return np.sqrt(np.sum(self.resid**2, axis=-1) / (n - 2) / sxx)
        one_minus_leverage = 1 - self.leverage
        divisors = {
            "hc0": np.ones(n),
            "hc": np.full(n, 1 - 2 / n),
            "hc2": one_minus_leverage,
            "hc3": one_minus_leverage**2,
        }
        if cov not in divisors:
            raise InputError(f"cov must be one of {['classical', *divisors]}, not {cov!r}.")
        return np.sqrt(np.sum(self.resid**2 * (self.x**2 / divisors[cov]), axis=-1)) / sxx

    def covers(self, truth: float, cov: str, level: float = 0.95) -> Array:
        """Test whether each confidence interval, from t(n - 2), contains the true slope.

        Parameters
        ----------
        truth : float
            The true slope.
        cov : {"classical", "hc0", "hc", "hc2", "hc3"}
            The covariance estimator.
        level : float
            The confidence level, from 0 to 1.

        Returns
        -------
        ndarray of bool, of shape (replications,)
            Its mean is the coverage.
        """
        validate_range(0, 1, level=level)
        critical_value = special.stdtrit(self.resid.shape[-1] - 2, (1 + level) / 2)
        return np.abs(self.slope - truth) <= critical_value * self.se(cov)


def fit_lines(x: Array, y: Array, weights: Array | None = None) -> Lines:
    r"""Fit a line to each replication by weighted least squares.

    .. math:: \min_{a, b} \sum_i w_i (y_i - a - b x_i)^2

    Parameters
    ----------
    x : ndarray of shape (n,) or (replications, n)
        The regressor, common to all replications or separate for each.
    y : ndarray of shape (replications, n)
        The dependent variable.
    weights : ndarray of shape (n,) or (replications, n), optional
        The weights :math:`w_i`. By default all are 1, which is OLS.

    Returns
    -------
    Lines
        The slopes, with what their standard errors need.
    """
    weights = np.ones(y.shape[-1]) if weights is None else weights
    normalized_weights = weights / weights.sum(axis=-1, keepdims=True)
    x, y = (np.sqrt(weights) * (v - _sum_products(normalized_weights, v)) for v in (x, y))
    slope = _sum_products(x, y) / _sum_products(x, x)
    return Lines(slope[..., 0], y - slope * x, x, normalized_weights + x**2 / _sum_products(x, x))


def median_slopes(x: Array, y: Array) -> Array:
    r"""Fit a line to each replication by least absolute deviations (median regression).

    .. math:: \min_{a, b} \sum_i \lvert y_i - a - b x_i \rvert

    The best line through a pivot point has as its slope a weighted median of the slopes to the
    other points, so it passes through a second point. That point is the next pivot, until the loss
    stops decreasing (Wesolowsky, 1981). The result is exact for continuous data, in which no three
    distinct points are collinear.

    Parameters
    ----------
    x : ndarray of shape (n,) or (replications, n)
        The regressor, common to all replications or separate for each.
    y : ndarray of shape (replications, n)
        The dependent variable.

    Returns
    -------
    ndarray of shape (replications,)
        The slopes.
    """
    x = np.broadcast_to(x, y.shape)
    slopes, loss = np.zeros(len(y)), np.full(len(y), np.inf)
    active, pivots = np.arange(len(y)), np.abs(fit_lines(x, y).resid).argmin(axis=1)
    while active.size:
        dx, dy = (v[active] - v[active, pivots][:, None] for v in (x, y))
        row_indices = np.arange(len(active))
        candidates = np.divide(dy, dx, out=np.zeros_like(dy), where=dx != 0)
        order = candidates.argsort(axis=1)
        cumulative = np.take_along_axis(np.abs(dx), order, axis=1).cumsum(axis=1)
        pivots = order[row_indices, (cumulative >= cumulative[:, -1:] / 2).argmax(axis=1)]
        slopes[active] = candidates[row_indices, pivots]
        new_loss = np.abs(dy - slopes[active, None] * dx).sum(axis=1)
        has_improved = new_loss < loss[active] * (1 - 1e-12)
        loss[active] = new_loss
        active, pivots = active[has_improved], pivots[has_improved]
    return slopes


def _sum_products(a: Array, b: Array) -> Array:
    """Return the inner products along the last axis, which is kept with length 1."""
    return np.einsum("...i,...i->...", a, b)[..., None]
