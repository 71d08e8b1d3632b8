"""Overlapping, unpredictable targets: any positive expected out-of-sample R² is leakage."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from linreg_core import add_constant
from linreg_core.estimators.input_validation import validate_float, validate_integer
from linreg_core.exceptions import InputError
from linreg_core.worlds.monte_carlo import Array, validate_range


def persistent(shocks: Array, persistence: float) -> Array:
    r"""Convert standard normal shocks to stationary AR(1) series of variance 1.

    .. math:: x_0 = z_0, \qquad x_t = \phi x_{t-1} + \sqrt{1 - \phi^2} \, z_t

    Parameters
    ----------
    shocks : ndarray of shape (n, ...)
        The shocks :math:`z_t`, with time on the first axis.
    persistence : float
        The autoregressive coefficient :math:`\phi`, from -1 to 1.

    Returns
    -------
    ndarray of shape (n, ...)
        The series.
    """
    validate_range(-1, 1, persistence=persistence)
    series = np.sqrt(1 - persistence**2) * shocks
    series[0] = shocks[0]
    for t in range(1, len(series)):
        series[t] += persistence * series[t - 1]
    return series


def forward_sums(returns: Array, horizon: int) -> Array:
    r"""Compute overlapping forward sums, scaled to preserve the variance of independent returns.

    .. math:: y_t = (r_t + \dots + r_{t+h-1}) / \sqrt{h}

    Parameters
    ----------
    returns : ndarray of shape (n, ...)
        One-period returns, with time on the first axis.
    horizon : int
        Number of periods :math:`h` per sum, from 1 to ``n``.

    Returns
    -------
    ndarray of shape (n - horizon + 1, ...)
        The scaled sums.
    """
    validate_range(1, len(returns), horizon=horizon)
    cumulative = np.cumsum(np.insert(returns, 0, 0, axis=0), axis=0)
    return (cumulative[horizon:] - cumulative[:-horizon]) / np.sqrt(horizon)


def noise_world(
    seed: int = 0,
    *,
    n: int = 1260,
    horizon: int = 20,
    predictors: int = 9,
    persistence: float = 0.95,
) -> tuple[Array, Array]:
    r"""Simulate AR(1) predictors and an overlapping target that is independent of them.

    .. math:: x_t = \phi x_{t-1} + \sqrt{1 - \phi^2} \, z_t, \qquad
        y_t = (r_t + \dots + r_{t+h-1}) / \sqrt{h}

    :math:`x_0` and every :math:`z_t` and :math:`r_t` are independent standard normal.

    Parameters
    ----------
    seed : int
        Random seed.
    n : int
        Number of observations.
    horizon : int
        Number of daily returns :math:`h` in each target.
    predictors : int
        Number of predictors.
    persistence : float
        The autoregressive coefficient :math:`\phi`, from -1 to 1.

    Returns
    -------
    X : ndarray of shape (n, predictors)
        The predictors.
    y : ndarray of shape (n,)
        The target.
    """
    rng = np.random.default_rng(seed)
    X = persistent(rng.standard_normal((n, predictors)), persistence)
    return X, forward_sums(rng.standard_normal(n + horizon - 1), horizon)


def expected_scores(
    X: Array, train: ArrayLike, test: ArrayLike, horizon: int, penalty: float = 1.0
) -> tuple[float, float]:
    r"""Decompose the expected out-of-sample R² of ridge regression on one fold.

    The model, the target and the notation are those of :class:`PurgeExperiment`, but the training
    and test sets are arbitrary. Both terms are averaged over the test observations.

    Parameters
    ----------
    X : ndarray of shape (n, p)
        The predictors in time order, without a constant.
    train, test : array_like of int
        Row indices of the training set and of the test set.
    horizon : int
        Number of daily returns in each target.
    penalty : float
        The ridge penalty per training observation.

    Returns
    -------
    leak : float
        The leakage term :math:`2 w'c`.
    honest : float
        The expected R² without leakage, :math:`-w' \Sigma w`.
    """
    train, test = np.asarray(train), np.asarray(test)
    Z = add_constant((X - X[train].mean(axis=0)) / X[train].std(axis=0))
    ridge = len(train) * penalty * np.diag([0.0] + [1.0] * X.shape[1])
    # Express the coefficients as weights on the training targets, then on the daily returns.
    target_weights = np.zeros((len(X) + 2 * (horizon - 1), Z.shape[1]))
    target_weights[train + horizon - 1] = Z[train] @ np.linalg.inv(Z[train].T @ Z[train] + ridge)
    return_weights = forward_sums(target_weights, horizon)
    leakage = 2 * np.vecdot(Z[test], forward_sums(return_weights, horizon)[test])
    forecast_variance = np.vecdot(Z[test] @ (return_weights.T @ return_weights), Z[test])
    return float(leakage.mean()), -float(forecast_variance.mean())


class PurgeExperiment:
    r"""Ridge forecasts at each purge length, on many replications of :func:`noise_world`.

    Ridge is fitted on a window, some days are purged, and the next day is forecast. The predictors
    are standardised on the window, and the intercept is not penalised. The forecast is
    :math:`w'y`, where the weights :math:`w` depend on the predictors alone. Its expected R²
    against a forecast of zero is

    .. math:: 2 w'c - w' \Sigma w, \qquad
        \operatorname{Cov}(y_s, y_t) = \max(1 - \lvert s - t \rvert / h, \, 0),

    where :math:`\Sigma` is the covariance matrix of the training targets and :math:`c` holds their
    covariances with the test target. The targets are therefore never drawn.

    Parameters
    ----------
    seed : int
        Random seed.
    histories : int
        Number of replications.
    window : int
        Number of training observations.
    predictors : int
        Number of AR(1) predictors.
    persistence : float
        Their autoregressive coefficient, at least -1 and below 1.
    penalty : float
        The ridge penalty per training observation.
    max_purge : int
        The longest purge, in days. Every length from 0 to ``max_purge`` is evaluated. Increasing
        it does not change the results at the shorter lengths.
    """

    def __init__(
        self,
        seed: int = 0,
        *,
        histories: int = 1000,
        window: int = 250,
        predictors: int = 20,
        persistence: float = 0.95,
        penalty: float = 1.0,
        max_purge: int = 30,
    ) -> None:
        validate_integer(histories, "histories", 1)
        validate_integer(window, "window", 2)
        validate_integer(max_purge, "max_purge")
        validate_float(penalty, "penalty")
        if persistence == 1:
            raise InputError("persistence must be below 1, or the predictors are constant.")
        shape = (window + max_purge + 1, histories, predictors)
        X = persistent(np.random.default_rng(seed).standard_normal(shape), persistence)
        X -= X[:window].mean(axis=0)
        X /= np.sqrt(np.einsum("trp,trp->rp", X[:window], X[:window]) / window)
        Z = np.concatenate([np.ones((len(X), histories, 1)), X], axis=-1).swapaxes(0, 1)
        Z_train, Z_test = Z[:, :window], Z[:, window:]
        gram = Z_train.mT @ Z_train + window * penalty * np.diag([0.0] + [1.0] * predictors)
        # The weights are stored as two factors, w = Z_train a, which are far smaller than w.
        self._Z_train, self._loadings = Z_train, Z_test @ np.linalg.inv(gram)

    @cached_property
    def weights(self) -> Array:
        """The weights :math:`w`, of shape (replications, max_purge + 1, window), oldest first."""
        return self._loadings @ self._Z_train.mT

    def leak(self, horizon: int) -> Array:
        """Compute :math:`2 w'c`, the R² due to returns shared by the training and test targets.

        Parameters
        ----------
        horizon : int
            Number of daily returns :math:`h` in each target, at least 1.

        Returns
        -------
        ndarray of shape (replications, max_purge + 1)
            The leakage term at each purge length.
        """
        horizon = _validate_horizon(horizon)
        Z = self._Z_train[:, -horizon:]  # no earlier target overlaps the test target
        lags = np.arange(self._loadings.shape[1])[:, None] + np.arange(Z.shape[1], 0, -1)
        return 2 * np.vecdot(self._loadings, np.maximum(1 - lags / horizon, 0) @ Z)

    def honest(self, horizon: int) -> Array:
        r"""Compute :math:`-w' \Sigma w`, the expected R² for a test target with no overlap.

        Parameters
        ----------
        horizon : int
            Number of daily returns :math:`h` in each target, at least 1.

        Returns
        -------
        ndarray of shape (replications, max_purge + 1)
            The expected R² without leakage at each purge length.
        """
        horizon = _validate_horizon(horizon)
        padding, meats = [(horizon - 1, horizon - 1), (0, 0), (0, 0)], []
        for start in range(0, len(self._Z_train), 20):  # small batches stay in the CPU cache
            # Z'ΣZ = B'B, where B expresses Z'y as weights on the independent daily returns.
            Z = np.pad(self._Z_train[start : start + 20].swapaxes(0, 1), padding)
            B = forward_sums(Z, horizon).swapaxes(0, 1)
            meats.append(B.mT @ B)
        return -np.vecdot(self._loadings @ np.concatenate(meats), self._loadings)


def _validate_horizon(horizon: float) -> int:
    """Convert `horizon` to an int of at least 1. A float is accepted if it is a whole number."""
    is_whole = isinstance(horizon, float) and horizon.is_integer()
    return validate_integer(int(horizon) if is_whole else horizon, "horizon", 1)
