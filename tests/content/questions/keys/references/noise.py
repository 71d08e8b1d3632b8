import numpy as np
from linearmodels.iv import IV2SLS
from scipy.optimize import minimize_scalar
from scipy.stats import linregress
from statsmodels.regression.linear_model import WLS

from tests.content.questions.keys.designs import (
    add_intercept,
    draw_normal,
    fit_ols,
    make_regimes,
    make_shocks,
)
from tests.content.questions.keys.registry import register


@register("noise-weights")
def search_best_weight(storm, share):
    is_stormy, x, error = make_regimes(share, day_count=20)
    X, y = add_intercept(x), np.where(is_stormy, storm, 1) * error

    def compute_slope_sd(log_weight):
        return WLS(y, X, np.exp(log_weight * is_stormy)).fit().HC0_se[1]

    best = minimize_scalar(compute_slope_sd, (-3, -1))
    return np.exp(best.x), compute_slope_sd(0) / best.fun


@register("noise-stale")
def simulate_explanations():
    early, late, error = draw_normal(3, 50_000)
    late *= 0.5
    true_change, bounce = early + late, 0.4 * (error - np.roll(error, 1))

    def fits_facts(x, y):
        """The duration ratio is 1."""
        daily = linregress(x, y).slope
        weekly = linregress(*np.reshape([x, y], (2, -1, 5)).sum(axis=2)).slope
        autocorrelation = linregress(x[:-1], x[1:]).rvalue
        return daily < 0.9 and 1 - weekly < (1 - daily) / 2 and abs(autocorrelation) < 0.02

    return {
        "bounces": fits_facts(true_change + bounce, true_change),
        "independent errors": fits_facts(true_change, true_change + bounce),
        "earlier in the day": fits_facts(early + np.roll(late, 1), true_change),
        "duration ratio is wrong": fits_facts(true_change, 0.8 * true_change),
    }


@register("noise-two-vendors")
def fit_instrumental_variables(first, second, bond):
    return IV2SLS(bond, np.ones(len(bond)), second, first).fit().params.iloc[1]


@register("noise-spill")
def fit_mismeasured_regressor(beta, rho, noise):
    x, z, error = make_shocks(3, rho=rho)
    return fit_ols(beta * x, x + np.sqrt(noise) * error, z).params[1:]
