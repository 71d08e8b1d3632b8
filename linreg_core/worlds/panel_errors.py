"""Panel standard errors, vectorised over replications of ``panel_world``.

The regressor and the error are each a linear combination of a firm, an idiosyncratic and a month
component. The sums of products of those components are computed once. The estimates for any
variance shares then take about a millisecond, and equal those of ``ols`` and ``fama_macbeth``.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from linreg_core.exceptions import EstimationError, InputError
from linreg_core.worlds.monte_carlo import Array, validate_range
from linreg_core.worlds.panel import _compute_loadings
from linreg_core.worlds.serial import _estimate_means

_COMPONENT_PAIRS = np.transpose(np.triu_indices(3))  # shape (6, 2)


@dataclass(frozen=True)
class Intervals:
    """One method's 95% confidence intervals for the slope, in each replication.

    Attributes
    ----------
    slope : ndarray of shape (replications,)
        The estimated slopes.
    se : ndarray of shape (replications,)
        Their standard errors.
    df : int
        Degrees of freedom of the t distribution.
    true_slope : float
        The slope that the intervals should contain.
    """

    slope: Array
    se: Array
    df: int
    true_slope: float = 1.0

    def margin(self) -> Array:
        """Compute the margin of error: the critical value of t(df) times ``se``.

        Returns
        -------
        ndarray of shape (replications,)
            Half the width of each interval.
        """
        return stdtrit(self.df, 0.975) * self.se

    def covers(self) -> NDArray[np.bool_]:
        """Test whether each interval contains ``true_slope``.

        Returns
        -------
        ndarray of bool, of shape (replications,)
            Its mean is the coverage.
        """
        return np.abs(self.slope - self.true_slope) <= self.margin()


class PanelHistories:
    r"""Replications of :func:`~linreg_core.worlds.panel_world`, for any variance shares.

    .. math:: y_{it} = \beta x_{it} + \sigma e_{it}

    Every regression includes an intercept. The two most recent simulations are cached, by
    ``seeds``, ``firms`` and ``months``.

    Parameters
    ----------
    seeds : iterable of int
        One seed per replication.
    firms, months : int
        Numbers of firms and of months, each at least 3. Both are also attributes.
    slope, noise : float
        The true slope :math:`\beta` and the error's standard deviation :math:`\sigma > 0`. Both are
        also attributes.
    """

    def __init__(
        self,
        seeds: Iterable[int] = range(5000, 5500),
        firms: int = 100,
        months: int = 60,
        slope: float = 1.0,
        noise: float = 2.0,
    ) -> None:
        validate_range(3, np.inf, firms=firms, months=months)
        if not noise > 0:
            raise InputError(f"noise must be positive, not {noise}.")
        self.firms, self.months, self.slope, self.noise = firms, months, slope, noise
        self._sums = _simulate_sums(tuple(seeds), firms, months)

    def intervals(self, firm_share: float = 0.5, month_share: float = 0.0) -> dict[str, Intervals]:
        """Compute the intervals of pooled OLS with five standard errors, and of Fama–MacBeth.

        Parameters
        ----------
        firm_share, month_share : float
            Fractions of the variance that are due to the firm effect and to the month effect.
            Their sum is at most 1.

        Returns
        -------
        dict of str to Intervals
            The keys are ``"Classical"``, ``"White"``, the clusterings ``"Firm"``, ``"Month"`` and
            ``"Two-way"``, and ``"Fama–MacBeth"``.

        Raises
        ------
        EstimationError
            If ``month_share`` is 1.
        """
        N, T, n = self.firms, self.months, self.firms * self.months
        loadings = _compute_loadings(firm_share, month_share)
        pair_loadings = loadings[_COMPONENT_PAIRS].prod(axis=1)
        xe, xx = (self._sums["total"] @ pair_loadings).T
        slope_error = xe / xx
        # The score is x·e - slope_error·x², so a sum of squared scores is a quadratic form.
        score_loadings = np.hstack(
            [np.tile(pair_loadings, (len(xx), 1)), -np.outer(slope_error, pair_loadings)]
        )

        def compute_sandwich(grouping: str, G: int) -> Array:
            gram = self._sums[f"{grouping}_gram"]
            meat = np.einsum("ri,rij,rj->r", score_loadings, gram, score_loadings)
            meat = np.maximum(meat, 0)  # rounding error can make an exact zero negative
            return meat / xx**2 * _compute_small_sample_factor(G, n)

        white, firm, month = map(compute_sandwich, ("observation", "firm", "month"), (n, N, T))
        rss = self._sums["error_gram"] @ loadings @ loadings - slope_error * xe
        variances = {
            "Classical": (rss / (n - 2) / xx, n - 2),
            "White": (white, n - 2),
            "Firm": (firm, N - 1),
            "Month": (month, T - 1),
            "Two-way": (np.maximum(firm + month - white, 0), min(N, T) - 1),
        }
        return {
            name: self._build_intervals(slope_error, np.sqrt(variance), df)
            for name, (variance, df) in variances.items()
        } | {"Fama–MacBeth": self.fama_macbeth(firm_share, month_share)}

    def fama_macbeth(
        self, firm_share: float = 0.5, month_share: float = 0.0, lags: int = 0
    ) -> Intervals:
        """Compute the mean of the monthly slopes, with its Newey–West standard error.

        Parameters
        ----------
        firm_share, month_share : float
            As in :meth:`intervals`.
        lags : int
            Number of Newey–West lags, from 0 to ``months - 1``.

        Returns
        -------
        Intervals
            With ``months - 1`` degrees of freedom.

        Raises
        ------
        EstimationError
            If ``month_share`` is 1.
        """
        if month_share >= 1:
            raise EstimationError(
                f"month_share must be below 1, not {month_share}. With month_share=1, x does not "
                "vary within a month, so the monthly slopes are undefined."
            )
        slope_errors, _ = _fit_slopes(self._sum_by("month", firm_share, month_share), self.firms)
        means = _estimate_means(slope_errors.T, lags)
        return self._build_intervals(means.mean, means.se[:, lags], self.months - 1)

    def few_firms(self, firms: int, firm_share: float = 0.5) -> dict[str, Intervals]:
        """Compute clustered and jackknife intervals in panels with few firms.

        Each replication is split into ``self.firms // firms`` subpanels. There is no month effect,
        so the subpanels are independent replications.

        Parameters
        ----------
        firms : int
            Number of firms per subpanel, from 3 to ``self.firms``.
        firm_share : float
            Fraction of the variance that is due to the firm effect, from 0 to 1.

        Returns
        -------
        dict of str to Intervals
            ``"Firm"`` (clustered by firm) and ``"Jackknife"`` (leave one firm out), with one entry
            per subpanel and ``firms - 1`` degrees of freedom.
        """
        validate_range(3, self.firms, firms=firms)
        G, T, n = firms, self.months, firms * self.months
        by_firm = self._sum_by("firm", firm_share, 0)[:, :, : self.firms // G * G].reshape(4, -1, G)
        total = by_firm.sum(axis=2, keepdims=True)
        slope_error, sxx = _fit_slopes(total, n)
        x, e, xe, xx = by_firm
        x_mean = total[0] / n
        intercept = total[1] / n - slope_error * x_mean
        scores = (
            xe - intercept * x - slope_error * xx - x_mean * (e - intercept * T - slope_error * x)
        )
        jackknife_deviations = _fit_slopes(total - by_firm, n - T)[0] - slope_error
        variances = {
            "Firm": np.sum((scores / sxx) ** 2, axis=1) * _compute_small_sample_factor(G, n),
            "Jackknife": np.sum(jackknife_deviations**2, axis=1) * (G - 1) / G,
        }
        return {
            name: self._build_intervals(slope_error[:, 0], np.sqrt(variance), G - 1)
            for name, variance in variances.items()
        }

    def _build_intervals(self, slope_error: Array, se: Array, df: int) -> Intervals:
        """Convert the results of regressing e on x to those of regressing y on x."""
        return Intervals(self.slope + self.noise * slope_error, self.noise * se, df, self.slope)

    def _sum_by(self, grouping: str, firm_share: float, month_share: float) -> Array:
        """Sum x, e, x·e and x² within each "firm" or "month": shape (4, replications, groups)."""
        loadings = _compute_loadings(firm_share, month_share)
        linear = loadings @ self._sums[f"{grouping}_components"]
        quadratic = loadings[_COMPONENT_PAIRS].prod(axis=1) @ self._sums[f"{grouping}_products"]
        return np.concatenate([linear.swapaxes(0, 1), quadratic.swapaxes(0, 1)])


def _fit_slopes(sums: Array, n: int) -> tuple[Array, Array]:
    """Return the slope of e on x and x's centred sum of squares, from sums of x, e, x·e and x²."""
    x, e, xe, xx = sums
    sxx = xx - x * x / n
    return (xe - x * e / n) / sxx, sxx


def _compute_small_sample_factor(G: int, n: int) -> float:
    """Return the correction of a variance with G clusters, n observations and two coefficients."""
    return G / (G - 1) * (n - 1) / (n - 2)


def _compute_gram(array: Array, row_count: int) -> Array:
    """Return AA', where A is `array` reshaped to `row_count` rows."""
    matrix = array.reshape(row_count, -1)
    return matrix @ matrix.T


@lru_cache(maxsize=2)
def _simulate_sums(seeds: tuple[int, ...], firms: int, months: int) -> dict[str, Array]:
    """Return the sufficient statistics by name, with the replications on the first axis."""
    replications = [_compute_sufficient_statistics(seed, firms, months) for seed in seeds]
    return {name: np.array([sums[name] for sums in replications]) for name in replications[0]}


def _compute_sufficient_statistics(seed: int, firms: int, months: int) -> dict[str, Array]:
    """Draw one replication and return its sums. Centring the components fits the intercept."""
    draw_normal = np.random.default_rng(seed).standard_normal
    components = np.empty((2, 3, firms, months))  # drawn in the same order as in panel_world
    for index, shape in enumerate([(firms, 1), (firms, months), (1, months)]):
        component = draw_normal((2, *shape))
        component -= component.mean(axis=(1, 2), keepdims=True)
        components[:, index] = component
    x, e = components
    products = np.empty((2, 6, firms, months))  # x·e and x², for each pair of components
    for pair, (p, q) in enumerate(_COMPONENT_PAIRS):
        np.multiply(x[p], e[q], out=products[0, pair])
        np.multiply(x[p], x[q], out=products[1, pair])
        if p != q:
            products[0, pair] += x[q] * e[p]
            products[1, pair] *= 2
    by_firm, by_month = products @ np.ones(months), np.ones(firms) @ products
    return {
        "total": by_firm.sum(axis=2),
        "error_gram": _compute_gram(e, 3),
        "observation_gram": _compute_gram(products, 12),
        "firm_gram": _compute_gram(by_firm, 12),
        "month_gram": _compute_gram(by_month, 12),
        "firm_components": components @ np.ones(months),
        "firm_products": by_firm,
        "month_components": np.ones(firms) @ components,
        "month_products": by_month,
    }
