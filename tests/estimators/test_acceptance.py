"""The seven checks that readers run on their own versions of the module."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import linreg_core as lr
from tests.estimators.data import make_panel


@pytest.fixture
def rng():
    return np.random.default_rng(13)


def test_white_standard_errors_match_sampling_sd(rng):
    x = rng.normal(size=400)
    X, samples = lr.add_constant(x), x + np.abs(x) * rng.normal(size=(2000, 400))
    fits = [lr.ols(X, y, "hc") for y in samples]
    sampling_sd = np.std([fit.beta[1] for fit in fits])
    assert np.mean([fit.se[1] for fit in fits]) == pytest.approx(sampling_sd, rel=0.05)
    assert lr.ols(X, samples[0], "classical").se[1] < 0.7 * sampling_sd


def test_ols_satisfies_frisch_waugh_lovell():
    panel = make_panel()
    full = lr.ols(panel.X, panel.y, "hc0")
    x_resid, y_resid = (lr.ols(panel.X[:, :3], v, "hc0").resid for v in (panel.X[:, 3], panel.y))
    partial = lr.ols(x_resid, y_resid, "hc0")
    assert_allclose([partial.beta[0], partial.se[0]], [full.beta[3], full.se[3]])
    assert_allclose(partial.resid, full.resid)


def test_vif_matches_formula_at_correlation_097(rng):
    _, a, b = np.linalg.qr(lr.add_constant(rng.normal(size=(100, 2))))[0].T
    X = np.column_stack([a, 0.97 * a + np.sqrt(1 - 0.97**2) * b])
    assert_allclose(lr.vif(X), [1 / (1 - 0.97**2)] * 2)


@pytest.mark.parametrize("shape", [(50, 8), (8, 50)])
def test_ridge_solves_normal_equations_and_equals_elastic_net_at_alpha_zero(rng, shape):
    (n, k), X = shape, rng.normal(size=shape)
    y = rng.normal(size=n)
    beta = lr.ridge(X, y, 3)
    assert_allclose((X.T @ X + 3 * np.eye(k)) @ beta, X.T @ y)
    assert_allclose(lr.elastic_net(X, y, 3 / n, alpha=0), beta)


def test_lasso_soft_thresholds_orthogonal_design(rng):
    X = np.linalg.qr(rng.normal(size=(100, 4)))[0] * 10  # X'X = nI
    assert_allclose(lr.elastic_net(X, X @ [2, -1, 0.4, -0.1], 0.5), [1.5, -0.5, 0, 0])


def test_time_series_folds_apply_purge_and_min_train():
    folds = lr.time_series_folds(100, 5, purge=4)
    assert [(train[0], train[-1], test[0], test[-1]) for train, test in folds] == [
        (0, 11, 16, 32),
        (0, 28, 33, 49),
        (0, 45, 50, 65),
        (0, 61, 66, 82),
        (0, 78, 83, 99),
    ]
    filtered = lr.time_series_folds(100, 5, purge=20, min_train=30)
    assert [len(train) for train, _ in filtered] == [30, 46, 63]


def test_fama_macbeth_standard_errors_match_sampling_sd(rng):
    x = rng.normal(size=(1000, 20, 30))
    y = x + rng.normal(size=x.shape)
    fits = [lr.fama_macbeth(ys, xs) for ys, xs in zip(y, x, strict=True)]
    assert_allclose(fits[0].se, fits[0].slopes.std(ddof=1) / np.sqrt(20))
    slopes = [fit.beta[0] for fit in fits]
    assert np.mean(slopes) == pytest.approx(1, abs=0.005)
    assert np.mean([fit.se[0] for fit in fits]) == pytest.approx(np.std(slopes), rel=0.07)
