"""The worlds' vectorised estimators match the direct computations."""

import numpy as np
import pytest

import linreg_core as lr
from linreg_core import worlds


@pytest.mark.parametrize("horizon", [2, 5, 21])
def test_hedge_replications_match_single_sample_estimators(horizon):
    parameters = {
        "days": 300,
        "future_sd": 0.7,
        "level_error": 0.2,
        "ratio": 1.3,
        "bond_noise": 0.1,
    }
    replications = worlds.HedgeHistories(seeds=range(4), **parameters)
    for seed in range(4):
        world = worlds.hedge_world(seed, **parameters)
        x, y = world.recorded, world.bond
        daily = np.polyfit(x, y, 1)[0]
        assert replications.ols(horizon)[seed] == pytest.approx(
            np.polyfit(*world.changes(horizon), 1)[0]
        )
        assert replications.roll()[seed] == pytest.approx(daily / lr.roll_attenuation(x))
        assert replications.two_scale(horizon)[seed] == pytest.approx(
            lr.two_scale_slope(x, y, horizon)
        )


def compute_expected_r2_terms(X, train, test, horizon):
    """Return 2w'c and -w'Σw, with w from ridge fits to the unit vectors."""
    Z = lr.add_constant((X - X[train].mean(axis=0)) / X[train].std(axis=0))
    W = Z[test] @ np.array([lr.ridge(Z[train], y, len(train)) for y in np.eye(len(train))]).T
    covariance = np.maximum(1 - abs(np.subtract.outer(*[np.arange(len(X))] * 2)) / horizon, 0)
    leak = 2 * np.sum(W * covariance[np.ix_(test, train)], axis=1)
    return leak.mean(), -np.diag(W @ covariance[np.ix_(train, train)] @ W.T).mean()


@pytest.mark.parametrize("horizon", [1, 4, 9])
def test_expected_scores_match_direct_computation(horizon):
    X, _ = worlds.noise_world(n=60, predictors=3)
    for fold in [*lr.shuffled_folds(60, 3), *lr.blocked_folds(60, 3, purge=2)]:
        expected = compute_expected_r2_terms(X, *fold, horizon)
        assert worlds.expected_scores(X, *fold, horizon) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("purge", [0, 3, 6])
def test_purge_experiment_matches_direct_computation(purge):
    experiment = worlds.PurgeExperiment(3, histories=1, window=40, predictors=4, max_purge=6)
    X = worlds.persistent(np.random.default_rng(3).standard_normal((47, 4)), 0.95)
    actual = experiment.leak(5)[0, purge], experiment.honest(5)[0, purge]
    assert actual == pytest.approx(
        compute_expected_r2_terms(X, np.arange(40), [40 + purge], 5), abs=1e-12
    )
