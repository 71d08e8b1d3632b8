"""Omitted-variable bias: the short and the long regression, on many replications."""

from dataclasses import dataclass

import numpy as np

from linreg_core.worlds.monte_carlo import Array, validate_range


@dataclass(frozen=True)
class PairFits:
    """The result of :meth:`PairHistories.fit`.

    Attributes
    ----------
    short, short_se : ndarray of shape (replications,)
        The coefficient of x1 and its classical standard error, with x2 omitted.
    long, long_se : ndarray of shape (replications,)
        The same, with x2 included.
    t2 : ndarray of shape (replications,)
        The t-statistic of x2 in the long regression.
    """

    short: Array
    short_se: Array
    long: Array
    long_se: Array
    t2: Array


class PairHistories:
    r"""Replications of a regression on two correlated regressors.

    .. math::

        y = \beta_1 x_1 + \beta_2 x_2 + \sigma \varepsilon, \qquad
        x_2 = \rho x_1 + \sqrt{1 - \rho^2} \, z

    :math:`x_1`, :math:`z` and :math:`\varepsilon` are independent standard normal. Every call of
    :meth:`fit` uses the same draws.

    Parameters
    ----------
    seed : int
        Random seed.
    n : int
        Number of observations per replication.
    histories : int
        Number of replications.

    Attributes
    ----------
    n : int
        Number of observations per replication.
    draws : ndarray of shape (replications, 3, n)
        :math:`x_1`, :math:`z` and :math:`\varepsilon`.
    """

    def __init__(self, seed: int = 7, *, n: int = 100, histories: int = 4000) -> None:
        self.n = n
        self.draws = np.random.default_rng(seed).standard_normal((histories, 3, n))
        centered = self.draws - self.draws.mean(axis=2, keepdims=True)
        self._cross_products = centered @ centered.mT

    def fit(self, rho: float, beta2: float, beta1: float = 1.0, sigma: float = 1.0) -> PairFits:
        """Fit the short and the long regression by OLS with an intercept.

        Parameters
        ----------
        rho : float
            Correlation of x1 and x2, from -0.999 to 0.999.
        beta2 : float
            The true coefficient of x2.
        beta1 : float
            The true coefficient of x1.
        sigma : float
            Standard deviation of the error.

        Returns
        -------
        PairFits
            The estimates in each replication.
        """
        validate_range(-0.999, 0.999, rho=rho)
        x1, z, error = np.eye(3)  # each variable is represented by its loadings on the draws
        x2 = rho * x1 + np.sqrt(1 - rho**2) * z
        loadings = np.array([x1, x2, beta1 * x1 + beta2 * x2 + sigma * error])
        cross_products = self._cross_products.reshape(-1, 9) @ np.kron(loadings, loadings).T
        s11, s12, s1y, _, s22, s2y, _, _, syy = cross_products.T

        short, delta = s1y / s11, s12 / s11
        short_rss = syy - short * s1y
        auxiliary_rss = s22 - delta * s12  # of the regression of x2 on x1, whose slope is delta
        beta2_hat = (s2y - delta * s1y) / auxiliary_rss
        error_variance = (short_rss - beta2_hat**2 * auxiliary_rss) / (self.n - 3)
        return PairFits(
            short=short,
            short_se=np.sqrt(short_rss / (self.n - 2) / s11),
            long=short - beta2_hat * delta,
            long_se=np.sqrt(error_variance * (1 / s11 + delta**2 / auxiliary_rss)),
            t2=beta2_hat / np.sqrt(error_variance / auxiliary_rss),
        )
