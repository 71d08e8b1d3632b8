"""The mean of an AR(1) series, and its Newey–West standard error at each lag length."""

from dataclasses import dataclass

import numpy as np

from linreg_core.worlds.monte_carlo import Array, validate_range
from linreg_core.worlds.overlap import persistent


@dataclass(frozen=True)
class SerialMeans:
    """The result of :func:`serial_means`.

    Attributes
    ----------
    mean : ndarray of shape (replications,)
        The sample means.
    autocovariances : ndarray of shape (replications, lags + 1)
        The sample autocovariances from lag 0, with the number of observations as divisor.
    se : ndarray of shape (replications, lags + 1)
        Column L is the standard error of the mean that ``ols`` gives with ``"hac"`` and L lags.
    """

    mean: Array
    autocovariances: Array
    se: Array


def serial_means(
    persistence: float, seed: int = 0, *, days: int = 250, histories: int = 2000, lags: int = 50
) -> SerialMeans:
    r"""Simulate stationary AR(1) series of mean 0 and variance 1, and estimate their means.

    .. math:: x_t = \phi x_{t-1} + \sqrt{1 - \phi^2} \, z_t, \qquad
        \text{se}_L^2 = \frac{1}{T - 1} \Big( \hat\gamma_0
        + 2 \sum_{j=1}^{L} \big(1 - \tfrac{j}{L + 1}\big) \hat\gamma_j \Big)

    The shocks :math:`z_t` are independent standard normal, and :math:`\hat\gamma_j` is the sample
    autocovariance at lag :math:`j`.

    Parameters
    ----------
    persistence : float
        The autoregressive coefficient :math:`\phi`, from -1 to 1.
    seed : int
        Random seed.
    days : int
        Number of observations :math:`T` per replication.
    histories : int
        Number of replications.
    lags : int
        The largest lag length :math:`L`, from 0 to ``days - 1``.

    Returns
    -------
    SerialMeans
        The means, autocovariances and standard errors.
    """
    shocks = np.random.default_rng(seed).standard_normal((days, histories))
    return _estimate_means(persistent(shocks, persistence), lags)


def _estimate_means(series: Array, lags: int) -> SerialMeans:
    """Estimate each column's mean and its Newey–West standard errors, for 0 to `lags` lags."""
    T, mean = len(series), series.mean(axis=0)
    validate_range(0, T - 1, lags=lags)
    e, lag = series - mean, np.arange(lags + 1)
    gamma = np.array([np.einsum("tr,tr->r", e[j:], e[: T - j]) for j in lag]).T / T
    bartlett_weights = 2 * np.maximum(1 - lag[:, None] / (lag + 1), 0)  # row j, column L
    bartlett_weights[0] = 1
    return SerialMeans(mean, gamma, np.sqrt(gamma @ bartlett_weights / (T - 1)))
