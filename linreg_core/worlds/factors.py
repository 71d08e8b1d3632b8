"""A portfolio exposed to several factors, the first two of which are highly correlated."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linreg_core import add_constant, ols
from linreg_core.worlds.monte_carlo import Array, validate_range


@dataclass(frozen=True)
class FactorWorld:
    """One sample from :func:`factor_world`.

    Attributes
    ----------
    factors : ndarray of shape (days, k)
        Daily factor returns.
    returns : ndarray of shape (days,)
        Daily portfolio returns.
    betas : ndarray of shape (k,)
        The true factor exposures.
    """

    factors: Array
    returns: Array
    betas: Array

    def monthly_betas(self, days: int = 21) -> Array:
        """Estimate the betas in each complete month by OLS with an intercept.

        Parameters
        ----------
        days : int
            Number of observations per month.

        Returns
        -------
        ndarray of shape (months, k)
            The slopes, without the intercept.
        """
        X = add_constant(self.factors)
        months = [slice(end - days, end) for end in range(days, len(X) + 1, days)]
        return np.array([ols(X[m], self.returns[m], "classical").beta[1:] for m in months])


def factor_world(
    seed: int = 16,
    *,
    rho: float = 0.97,
    days: int = 504,
    betas: Sequence[float] = (0.6, 0.4, 0.3, 0.2, 0.1),
    noise: float = 1.0,
) -> FactorWorld:
    r"""Simulate portfolio returns on factors of which two are collinear.

    .. math:: r_t = f_t' \beta + \sigma \varepsilon_t, \qquad
        \operatorname{Corr}(f_{1t}, f_{2t}) = \rho

    The factors and :math:`\varepsilon_t` are standard normal, and otherwise independent.

    Parameters
    ----------
    seed : int
        Random seed.
    rho : float
        Correlation of the first two factors, from -1 to 1.
    days : int
        Number of observations.
    betas : sequence of float, of length k >= 2
        The true factor exposures.
    noise : float
        Standard deviation :math:`\sigma` of the error.

    Returns
    -------
    FactorWorld
        The sample and the true betas.
    """
    validate_range(-1, 1, rho=rho)
    rng = np.random.default_rng(seed)
    factors = rng.standard_normal((days, len(betas)))
    factors[:, 1] = rho * factors[:, 0] + np.sqrt(1 - rho**2) * factors[:, 1]
    beta = np.array(betas, dtype=float)
    return FactorWorld(factors, factors @ beta + noise * rng.standard_normal(days), beta)
