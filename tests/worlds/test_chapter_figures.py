"""The seeded results match those of statsmodels and scikit-learn to six decimals."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

import linreg_core as lr
from linreg_core import worlds

EXPECTED = {
    "factors": {
        "first_return": 0.697042,
        "month_1_betas": [0.520779, 0.837702],
        "month_2_betas": [-1.589218, 2.756847],
        "month_1_and_2_sums": [1.358481, 1.167629],
        "correlation_of_month_2_fits": 0.923866,
        "sd_of_monthly_betas": [1.205043, 1.227792, 0.29106, 0.319507, 0.255196],
        "sd_of_sum": 0.227136,
        "months_with_wrong_sign": [6, 8],
        "range_of_the_two_betas": [-2.713462, 3.336353],
        "sample_vif": [18.536916, 18.460369, 1.004896, 1.017466, 1.010289],
    },
    "predictors": {
        "first_target": 0.519294,
        "test_r2_true_coefficients": 0.049562,
        "test_r2_ols": 0.01467,
        "ridge": {"penalty": 0.630957, "cv_mse": 1.042643, "test_r2": 0.034993},
        "lasso": {
            "penalty": 0.039811,
            "cv_mse": 1.043497,
            "test_r2": 0.033519,
            "kept": [0, 11, 18, 22, 25],
        },
        "elastic_net": {
            "penalty": 0.079433,
            "cv_mse": 1.043571,
            "test_r2": 0.032469,
            "kept": [0, 11, 18, 22, 25],
        },
    },
    "hedge": {
        "first_recorded_change": 0.624894,
        "first_autocorrelation": -0.098414,
        "ratio": {"daily": 0.679453, "corrected": 0.845962, "weekly": 0.80231, "tls": 0.741043},
        "residual_sd": {
            "true": 0.049104,
            "daily": 0.08553,
            "corrected": 0.049195,
            "weekly": 0.053372,
            "unhedged": 0.344846,
        },
        "mean_over_histories": {"daily": 0.683171, "corrected": 0.861831, "weekly": 0.809926},
        "sd_over_histories": {"daily": 0.017013, "corrected": 0.094641, "weekly": 0.021616},
    },
    "panel": {
        "first_slope": 0.936809,
        "true_sd_of_slope": 0.105492,
        "mean_se": {
            "classical": 0.025882,
            "white": 0.025861,
            "by_firm": 0.101366,
            "fama_macbeth": 0.022797,
            "fama_macbeth_3_lags": 0.02199,
        },
    },
}


def fit_slope(x, y):
    return lr.ols(lr.add_constant(x), y, "classical").beta[1]


def compute_factor_results():
    world = worlds.factor_world()
    X, betas = lr.add_constant(world.factors), world.monthly_betas()
    pair, fits = betas[:, :2], world.factors[21:42] @ betas[:2].T
    return {
        "first_return": world.returns[0],
        "month_1_betas": pair[0],
        "month_2_betas": pair[1],
        "month_1_and_2_sums": pair[:2].sum(axis=1),
        "correlation_of_month_2_fits": np.corrcoef(fits.T)[0, 1],
        "sd_of_monthly_betas": betas.std(axis=0),
        "sd_of_sum": pair.sum(axis=1).std(),
        "months_with_wrong_sign": (pair < 0).sum(axis=0),
        "range_of_the_two_betas": [pair.min(), pair.max()],
        "sample_vif": lr.vif(X),
    }


def compute_predictor_results():
    world = worlds.predictor_world()
    X, y = world.X_train, world.y_train
    results = {
        "first_target": world.y[0],
        "test_r2_true_coefficients": world.test_r2(world.beta),
        "test_r2_ols": world.test_r2(lr.ols(lr.add_constant(X), y, "classical").beta[1:]),
    }
    grid, folds = np.geomspace(1, 1e-4, 41), lr.time_series_folds(1500, 5, purge=5)
    for name, alpha in [("ridge", 0), ("lasso", 1), ("elastic_net", 0.5)]:
        cv = lr.cross_validate(X, y, grid, alpha, folds)
        results[name] = {
            "penalty": cv.best,
            "cv_mse": cv.mse.min(),
            "test_r2": world.test_r2(cv.beta),
            "kept": np.flatnonzero(cv.beta),
        }
    return results


def compute_hedge_results():
    world, replications = worlds.hedge_world(), worlds.HedgeHistories()
    daily, attenuation = fit_slope(world.recorded, world.bond), lr.roll_attenuation(world.recorded)
    ratio = {
        "daily": daily,
        "corrected": daily / attenuation,
        "weekly": fit_slope(*world.changes(5)),
    }
    estimates = {
        "daily": replications.ols(),
        "corrected": replications.roll(),
        "weekly": replications.ols(5),
    }
    return {
        "first_recorded_change": world.recorded[0],
        "first_autocorrelation": (attenuation - 1) / 2,
        "ratio": ratio | {"tls": lr.tls(world.recorded, world.bond).slope},
        "residual_sd": {
            name: world.risk(value)
            for name, value in (ratio | {"true": 0.85, "unhedged": 0}).items()
        },
        "mean_over_histories": {name: values.mean() for name, values in estimates.items()},
        "sd_over_histories": {name: values.std() for name, values in estimates.items()},
    }


def compute_panel_results():
    slopes, standard_errors = [], []
    for seed in range(5000, 5500):
        world = worlds.panel_world(seed)
        X, y = lr.add_constant(world.x.ravel()), world.y.ravel()
        monthly_data = world.y.T, X.reshape(100, 60, 2).swapaxes(0, 1)
        fits = {
            "classical": lr.ols(X, y, "classical"),
            "white": lr.ols(X, y, "hc"),
            "by_firm": lr.ols(X, y, "cluster", groups=world.firm.ravel()),
            "fama_macbeth": lr.fama_macbeth(*monthly_data),
            "fama_macbeth_3_lags": lr.fama_macbeth(*monthly_data, lags=3),
        }
        slopes.append(fits["classical"].beta[1])
        standard_errors.append([fit.se[1] for fit in fits.values()])
    return {
        "first_slope": slopes[0],
        "true_sd_of_slope": np.std(slopes),
        "mean_se": dict(zip(fits, np.mean(standard_errors, axis=0), strict=True)),
    }


def flatten_results(results, prefix=""):
    """Return the values of nested dictionaries by dotted key."""
    flat = {}
    for key, value in results.items():
        name = prefix + key
        flat |= flatten_results(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


@pytest.fixture(scope="module")
def actual():
    return flatten_results(
        {
            "factors": compute_factor_results(),
            "predictors": compute_predictor_results(),
            "hedge": compute_hedge_results(),
            "panel": compute_panel_results(),
        }
    )


@pytest.mark.parametrize(
    ("name", "expected"), flatten_results(EXPECTED).items(), ids=flatten_results(EXPECTED)
)
def test_seeded_result_matches_expected_value(name, expected, actual):
    np.testing.assert_allclose(actual[name], expected, rtol=0, atol=6e-7)


@pytest.mark.skipif("LINREG_REFERENCE" not in os.environ, reason="LINREG_REFERENCE is not set")
def test_seeded_results_match_reference_file(actual):
    path = Path(os.environ["LINREG_REFERENCE"], "chapter_figures.json")
    reference = flatten_results(json.loads(path.read_text(encoding="utf-8")))
    assert actual.keys() - reference.keys() == {"predictors.ridge.kept"}  # ridge is never sparse
    for name, expected in reference.items():
        np.testing.assert_allclose(actual[name], expected, rtol=0, atol=6e-7, err_msg=name)
