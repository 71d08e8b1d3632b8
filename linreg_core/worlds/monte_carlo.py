"""Monte Carlo summaries of an estimator, with replications on the first axis."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from linreg_core.exceptions import InputError

Array = NDArray[np.float64]


def mean_and_error(outcomes: ArrayLike) -> tuple[Any, Any]:
    r"""Compute the mean over replications and its Monte Carlo standard error.

    Parameters
    ----------
    outcomes : array_like of shape (R, ...)
        One entry per replication. The mean of booleans is a proportion.

    Returns
    -------
    mean : float or ndarray of shape (...)
        The mean over the first axis.
    standard_error : float or ndarray of shape (...)
        :math:`s / \sqrt{R}`, where :math:`s` is the sample standard deviation.
    """
    values = np.asarray(outcomes, dtype=float)
    return values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(len(values))


def rmse(estimates: ArrayLike, truth: ArrayLike) -> Any:
    r"""Compute the root mean squared error over replications.

    .. math:: \sqrt{\frac{1}{R} \sum_r (\hat\theta_r - \theta)^2}
        = \sqrt{\text{bias}^2 + \text{variance}}

    Parameters
    ----------
    estimates : array_like of shape (R, ...)
        One estimate per replication.
    truth : float or array_like of shape (...)
        The true parameter value.

    Returns
    -------
    float or ndarray of shape (...)
        The RMSE, in the units of the estimates.
    """
    return np.sqrt(np.mean((np.asarray(estimates) - np.asarray(truth)) ** 2, axis=0))


def validate_range(low: float, high: float, **parameters: float) -> None:
    """Check that each parameter is in the closed interval from ``low`` to ``high``.

    Parameters
    ----------
    low, high : float
        The inclusive bounds.
    **parameters : float
        The values to check, by the name that the error message uses.

    Raises
    ------
    InputError
        If a value is outside the interval, or is NaN.
    """
    for name, value in parameters.items():
        if not low <= value <= high:
            raise InputError(f"{name} must be between {low:g} and {high:g}, not {value}.")
