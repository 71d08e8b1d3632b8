"""Block-correlated candidate predictors, of which a few have small nonzero coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg_core.exceptions import InputError
from linreg_core.worlds.monte_carlo import Array, validate_range


@dataclass(frozen=True)
class PredictorWorld:
    """One sample from :func:`predictor_world`, in time order.

    Attributes
    ----------
    X : ndarray of shape (n, p)
        The predictors.
    y : ndarray of shape (n,)
        The target.
    beta : ndarray of shape (p,)
        The true coefficients.
    covariance : ndarray of shape (p, p)
        The population covariance matrix of the predictors.
    n_train : int
        The first ``n_train`` observations are the training set, and the rest are the test set.
    """

    X: Array
    y: Array
    beta: Array
    covariance: Array
    n_train: int

    @property
    def X_train(self) -> Array:
        """The training predictors, of shape (n_train, p)."""
        return self.X[: self.n_train]

    @property
    def y_train(self) -> Array:
        """The training target, of shape (n_train,)."""
        return self.y[: self.n_train]

    @property
    def X_test(self) -> Array:
        """The test predictors, of shape (n - n_train, p)."""
        return self.X[self.n_train :]

    @property
    def y_test(self) -> Array:
        """The test target, of shape (n - n_train,)."""
        return self.y[self.n_train :]

    def test_r2(self, slopes: Array) -> Any:
        r"""Compute the out-of-sample R² on the test set, with the training mean as benchmark.

        .. math:: R^2 = 1 - \frac{\sum_t (y_t - \hat y_t)^2}{\sum_t (y_t - \bar y)^2}, \qquad
            \hat y_t = \bar y + (x_t - \bar x)' b

        :math:`\bar x` and :math:`\bar y` are the means of the training set.

        Parameters
        ----------
        slopes : ndarray of shape (p,) or (m, p)
            The coefficients :math:`b` in the units of ``X``, without an intercept.

        Returns
        -------
        float or ndarray of shape (m,)
            The R² of each coefficient vector.
        """
        if not len(self.y_test):
            raise InputError(f"The test set is empty: n must exceed n_train={self.n_train}.")
        benchmark_errors = self.y_test - self.y_train.mean()
        errors = benchmark_errors - slopes @ (self.X_test - self.X_train.mean(axis=0)).T
        return 1 - (errors**2).sum(axis=-1) / (benchmark_errors @ benchmark_errors)


def predictor_world(
    seed: int = 9,
    *,
    n: int = 2000,
    n_train: int = 1500,
    blocks: int = 3,
    block_size: int = 10,
    correlation: float = 0.8,
    signals: Sequence[int] = (0, 3, 11, 12, 25),
    coefficients: Sequence[float] = (0.12, -0.08, 0.10, 0.06, -0.10),
    noise: float = 1.0,
) -> PredictorWorld:
    r"""Simulate a sparse linear model with block-correlated predictors.

    .. math:: y_t = x_t' \beta + \sigma \varepsilon_t, \qquad
        x_{tj} = \sqrt{\rho} \, f_{t, g(j)} + \sqrt{1 - \rho} \, u_{tj}

    :math:`g(j)` is the block of predictor :math:`j`. The block factors :math:`f`, and :math:`u`
    and :math:`\varepsilon`, are independent standard normal.

    Parameters
    ----------
    seed : int
        Random seed.
    n : int
        Number of observations.
    n_train : int
        Number of training observations, from 1 to ``n``.
    blocks, block_size : int
        Number of blocks, and of predictors per block. Their product is p.
    correlation : float
        The correlation :math:`\rho` within a block, from 0 to 1. Blocks are independent.
    signals : sequence of int
        Column indices of the nonzero coefficients.
    coefficients : sequence of float
        The nonzero coefficients, one per entry of ``signals``.
    noise : float
        Standard deviation :math:`\sigma` of the error.

    Returns
    -------
    PredictorWorld
        The sample and the true parameters.
    """
    validate_range(0, 1, correlation=correlation)
    validate_range(1, n, n_train=n_train)
    rng = np.random.default_rng(seed)
    block = np.repeat(np.arange(blocks), block_size)
    idiosyncratic, factors = rng.standard_normal((n, len(block))), rng.standard_normal((n, blocks))
    X = np.sqrt(correlation) * factors[:, block] + np.sqrt(1 - correlation) * idiosyncratic
    beta = np.zeros(len(block))
    try:
        beta[list(signals)] = coefficients
    except (IndexError, ValueError):
        raise InputError(
            f"signals must be column indices below blocks * block_size = {len(block)}, one per "
            f"coefficient, not signals={signals} with coefficients={coefficients}."
        ) from None
    covariance = correlation * (block[:, None] == block) + (1 - correlation) * np.eye(len(block))
    return PredictorWorld(X, X @ beta + noise * rng.standard_normal(n), beta, covariance, n_train)
