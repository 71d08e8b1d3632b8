"""Large offsets and extreme units give an accurate result or an error."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

import linreg_core as lr
from linreg_core.exceptions import EstimationError
from tests.estimators.data import make_dummies

n = 200
# Multiples of 1/1024, to which an offset can be added exactly.
x, z, noise = np.round(np.random.default_rng(1).normal(size=(3, n)) * 1024) / 1024
y, ones, firm, one_row = x + noise, np.ones(n), np.arange(n) % 10, np.arange(n) == 5
parametrize_offsets = pytest.mark.parametrize("offset", [0, 1e5, 1e7, 1e9])


def make_design(*columns):
    return np.column_stack(columns)


@pytest.mark.parametrize("offset", [1e6, 1e9, 1e12])
def test_response_offset_changes_slope_only_by_rounding_error(offset):
    X = make_design(ones, x + 150)
    for compute_slope in (
        lambda y: lr.ols(X, y, "hc").beta[1],
        lambda y: lr.fama_macbeth([y, y[::-1]], [X, X]).beta[1],
    ):
        assert_allclose(compute_slope(y + offset), compute_slope(y), rtol=0, atol=1e-16 * offset)


@parametrize_offsets
def test_full_set_of_dummies_counts_as_intercept(offset):
    fit = lr.ols(make_design(x + offset, make_dummies(firm)), y + 5, "hc")
    assert fit.has_intercept
    assert_allclose(
        fit.r2, lr.ols(make_design(ones, x, make_dummies(firm)[:, 1:]), y, "hc").r2, rtol=1e-6
    )
    assert not lr.ols(x + offset, y, "hc").has_intercept


@parametrize_offsets
def test_unit_leverage_is_detected_at_any_offset(offset):
    with pytest.raises(EstimationError, match="leverage is 1 in row 5"):
        lr.ols(make_design(ones, x + offset, one_row + z, z), y, "hc3")


@parametrize_offsets
def test_numerically_zero_variance_is_rejected(offset):
    with pytest.raises(EstimationError, match="Too few clusters"):
        lr.ols(make_design(ones, (firm == 0) + offset), y, "cluster", groups=firm == 0)
    with pytest.raises(EstimationError, match="zero variance for column x0"):
        lr.ols(make_design(firm == 0, firm != 0), y + offset, "cluster", groups=firm)
    for cov in "hc", "hac":
        with pytest.raises(EstimationError, match="zero variance for column x0"):
            lr.ols(make_design(one_row, ~one_row), y + offset, cov)


def test_small_nonzero_variance_is_accepted():
    is_low_variance = firm < 5
    fit = lr.ols(
        make_design(is_low_variance, ~is_low_variance),
        np.where(is_low_variance, 1e-7, 1) * noise,
        "hc0",
    )
    assert_allclose(fit.se[0], 1e-7 * noise[is_low_variance].std() / np.sqrt(is_low_variance.sum()))


def test_wald_statistic_is_accurate_or_rejected():
    def compute_wald_at_mean(offset):
        return lr.ols(make_design(ones, x + offset), y, "hc").wald([1, offset]).statistic

    assert_allclose(compute_wald_at_mean(1e5), compute_wald_at_mean(0), rtol=1e-4)
    for offset in 1e7, 1e8, 1e9:
        with pytest.raises(EstimationError, match="Centre"):
            compute_wald_at_mean(offset)


@parametrize_offsets
def test_cross_validate_is_invariant_to_offsets(offset):
    def compute_mse(shift):
        folds = lr.blocked_folds(n, 4)
        return lr.cross_validate(make_design(x + shift, z), y + shift, [0.1, 0.01], 1, folds).mse

    assert_allclose(compute_mse(offset), compute_mse(0), rtol=1e-6)


@pytest.mark.parametrize("shape", [(6, 12), (20, 6)])
@pytest.mark.parametrize("seed", range(3))
def test_ridge_matches_exact_arithmetic_in_any_units(shape, seed):
    rng, k = np.random.default_rng(seed), shape[1]
    X, response = rng.normal(size=shape) * 10.0 ** rng.integers(-12, 13, k), noise[: shape[0]]
    exact = np.vectorize(Fraction)(make_design(X, response))
    system = (exact.T @ exact)[:k] + np.eye(k, k + 1, dtype=int)
    for i in range(k):  # Gauss-Jordan
        pivot = system[i] / system[i, i]
        system -= np.outer(system[:, i], pivot)
        system[i] = pivot
    assert_allclose(lr.ridge(X, response, 1), system[:, k].astype(float), rtol=1e-9)
