"""A balanced panel of firms and months, with firm effects and month effects."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from linreg_core.worlds.monte_carlo import Array, validate_range


@dataclass(frozen=True)
class PanelWorld:
    """One sample from :func:`panel_world`. Use ``ravel`` on each array for the long format.

    Attributes
    ----------
    x, y : ndarray of shape (firms, months)
        The regressor and the dependent variable.
    firm, month : ndarray of int, of shape (firms, months)
        The firm and month index of each observation.
    slope : float
        The true slope.
    """

    x: Array
    y: Array
    firm: NDArray[np.intp]
    month: NDArray[np.intp]
    slope: float


def panel_world(
    seed: int = 5000,
    *,
    firms: int = 100,
    months: int = 60,
    firm_share: float = 0.5,
    month_share: float = 0.0,
    slope: float = 1.0,
    noise: float = 2.0,
) -> PanelWorld:
    r"""Simulate a panel whose regressor and error both have firm and month effects.

    .. math:: y_{it} = \beta x_{it} + \sigma e_{it}, \qquad
        x_{it} = \sqrt{f} \, a_i + \sqrt{1 - f - m} \, u_{it} + \sqrt{m} \, b_t

    :math:`a_i`, :math:`u_{it}` and :math:`b_t` are independent standard normal. The error
    :math:`e_{it}` is an independent copy of :math:`x_{it}`.

    Parameters
    ----------
    seed : int
        Random seed. The book's replications use 5000 to 5499.
    firms, months : int
        Numbers of firms and of months.
    firm_share : float
        The fraction :math:`f` of the variance that is due to the firm effect, from 0 to 1.
    month_share : float
        The fraction :math:`m` that is due to the month effect, from 0 to ``1 - firm_share``.
    slope : float
        The true slope :math:`\beta`.
    noise : float
        Standard deviation :math:`\sigma` of the error.

    Returns
    -------
    PanelWorld
        The sample and the true slope.
    """
    loadings = _compute_loadings(firm_share, month_share)
    draw_normal = np.random.default_rng(seed).standard_normal
    a, u, b = (draw_normal((2, *shape)) for shape in [(firms, 1), (firms, months), (1, months)])
    x, e = loadings[0] * a + loadings[1] * u + loadings[2] * b
    firm, month = np.indices((firms, months))
    return PanelWorld(x, slope * x + noise * e, firm, month, slope)


def _compute_loadings(firm_share: float, month_share: float) -> Array:
    """Return the loadings on the firm, idiosyncratic and month components, of shape (3,)."""
    validate_range(0, 1, firm_share=firm_share)
    validate_range(0, 1 - firm_share + 1e-12, month_share=month_share)
    return np.sqrt([firm_share, max(1 - firm_share - month_share, 0), month_share])
