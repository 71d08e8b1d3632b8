"""Model selection among candidate regressors, on many replications."""

from itertools import product

import numpy as np
from scipy import special

from linreg_core.exceptions import InputError
from linreg_core.worlds.monte_carlo import Array


def junk_tvalues(seed: int = 8, *, n: int = 60, signals: int = 100, histories: int = 1000) -> Array:
    r"""Simulate the t-statistics of irrelevant regressors, each tested separately.

    .. math:: y = \varepsilon, \qquad t_j = r_j \sqrt{(n - 2) / (1 - r_j^2)}

    :math:`\varepsilon` and the regressors :math:`x_j` are independent standard normal, and
    :math:`r_j` is the sample correlation of :math:`y` and :math:`x_j`. So :math:`t_j` is the
    classical t-statistic in the regression of :math:`y` on a constant and :math:`x_j`.

    Parameters
    ----------
    seed : int
        Random seed.
    n : int
        Number of observations per replication.
    signals : int
        Number of candidate regressors.
    histories : int
        Number of replications.

    Returns
    -------
    ndarray of shape (histories, signals)
        The t-statistics.
    """
    rng, r = np.random.default_rng(seed), np.empty((histories, signals))
    for index in range(histories):  # one replication at a time, to bound the memory use
        draws = rng.standard_normal((signals + 1, n))
        draws -= draws.mean(axis=1, keepdims=True)
        norms = np.sqrt(np.einsum("jn,jn->j", draws, draws))
        r[index] = draws[1:] @ draws[0] / (norms[1:] * norms[0])
    return r * np.sqrt((n - 2) / (1 - r**2))


def finds_true_model(
    n: int, seed: int = 8, *, beta: float = 0.3, level: float = 0.05, histories: int = 500
) -> dict[str, Array]:
    r"""Simulate whether each of three selection rules selects exactly the true model.

    .. math:: y = \beta x_1 + \varepsilon

    The four candidates :math:`x_1, \dots, x_4` and :math:`\varepsilon` are independent standard
    normal, and no intercept is fitted. Only the cross-product matrices are drawn, from their
    Wishart distribution, so the cost does not depend on ``n``.

    Parameters
    ----------
    n : int
        Number of observations per replication: a multiple of 5, and at least 25.
    seed : int
        Random seed.
    beta : float
        The true coefficient of :math:`x_1`.
    level : float
        Significance level of the general-to-specific tests.
    histories : int
        Number of replications.

    Returns
    -------
    dict of str to ndarray of bool, of shape (histories,)
        The keys are ``"testing"`` (general-to-specific), ``"cross-validation"`` (five-fold) and
        ``"BIC"``. The last two search all sixteen subsets.
    """
    if n < 25 or n % 5:
        raise InputError(f"n must be a multiple of 5 and at least 25, not {n}.")
    loadings = np.eye(5)
    loadings[4, 0] = beta  # the last variable is y
    rng = np.random.default_rng(seed)
    factors = loadings @ _draw_wishart_factors(rng, df=n // 5, shape=(histories, 5), k=5)
    fold_grams = factors @ factors.mT
    gram = fold_grams.sum(axis=1)

    subsets = np.array(list(product([False, True], repeat=4)))  # row i is the bit mask of i
    train_grams, sizes, true_subset = gram[:, None] - fold_grams, subsets.sum(axis=1), 0b1000
    rss = np.column_stack([_sum_squared_errors(gram, gram, mask) for mask in subsets])
    validation_errors = np.column_stack(
        [_sum_squared_errors(train_grams, fold_grams, mask).sum(axis=1) for mask in subsets]
    )
    return {
        "testing": _run_general_to_specific(rss, n - sizes, level) == true_subset,
        "cross-validation": validation_errors.argmin(axis=1) == true_subset,
        "BIC": (n * np.log(rss) + sizes * np.log(n)).argmin(axis=1) == true_subset,
    }


def _draw_wishart_factors(
    rng: np.random.Generator, df: int, shape: tuple[int, ...], k: int
) -> Array:
    """Draw Bartlett factors L, with LL' distributed as Z'Z for a standard normal (df, k) Z."""
    factors = np.tril(rng.standard_normal((*shape, k, k)), -1)
    factors[..., range(k), range(k)] = np.sqrt(rng.chisquare(df - np.arange(k), (*shape, k)))
    return factors


def _sum_squared_errors(train_gram: Array, test_gram: Array, mask: Array) -> Array:
    """Fit the columns in `mask` on one Gram matrix of (X, y), and evaluate on another."""
    columns = np.flatnonzero(mask)
    contrast = np.zeros(train_gram.shape[:-1])  # becomes (-beta, 1), which maps (x, y) to the error
    contrast[..., -1] = 1
    xx, xy = train_gram[..., columns[:, None], columns], train_gram[..., columns, -1:]
    contrast[..., columns] = -np.linalg.solve(xx, xy)[..., 0]
    return np.einsum("...i,...ij,...j->...", contrast, test_gram, contrast)


def _run_general_to_specific(rss: Array, df: Array, level: float) -> Array:
    """Return each replication's selected subset as a bit mask, from `rss` (replications, 16)."""
    rows, bits = np.arange(len(rss)), np.array([1, 2, 4, 8])
    critical_values = special.stdtrit(df, 1 - level / 2)
    current = np.full(len(rss), 0b1111)
    for _ in bits:
        reduced = current[:, None] & ~bits
        increase = rss[rows[:, None], reduced] / rss[rows, current][:, None] - 1
        t_squared = np.where(reduced == current[:, None], np.inf, increase * df[current][:, None])
        is_insignificant = t_squared.min(axis=1) < critical_values[current] ** 2
        current = np.where(is_insignificant, reduced[rows, t_squared.argmin(axis=1)], current)
    return current
