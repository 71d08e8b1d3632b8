import numpy as np
from scipy.optimize import brentq
from statsmodels.regression.linear_model import OLS

from tests.content.questions.keys.designs import add_intercept, draw_normal, fit_ols
from tests.content.questions.keys.registry import register


@register("outliers-cook")
def delete_observation(residual, leverage, s, slopes):
    noise, *columns = draw_normal(slopes + 1, 80)
    X = add_intercept(*columns)

    def move_first_observation(value):
        X[0, 1] = value
        return X[0] @ np.linalg.pinv(X)[:, 0] - leverage

    move_first_observation(brentq(move_first_observation, 0, 100))
    spike = OLS(np.eye(80)[0], X).fit().resid
    y = residual * spike / spike[0]
    others = np.r_[0, OLS(noise[1:], X[1:]).fit().resid]  # moves no coefficient, so sets s alone
    y += others * np.sqrt((s**2 * (80 - slopes - 1) - y @ y) / (others @ others))
    miss = y[0] - X[0] @ OLS(y[1:], X[1:]).fit().params
    return miss, OLS(y, X).fit().get_influence().cooks_distance[0][0]


@register("outliers-kinds")
def delete_collinear_observation():
    market, stock = draw_normal(2, 60)
    deleted = fit_ols(stock, market)
    full = fit_ols(np.r_[stock, deleted.params @ [1, 12]], np.r_[market, 12])
    is_same_slope = np.isclose(deleted.params[1], full.params[1])
    return {
        "changes a great deal": not is_same_slope,
        "error rises": is_same_slope and deleted.bse[1] > full.bse[1],
        "Nothing changes": is_same_slope and np.isclose(deleted.bse[1], full.bse[1]),
        "error falls": is_same_slope and deleted.bse[1] < full.bse[1],
    }


@register("outliers-studentised")
def fit_observation_dummies(X, y):
    """A studentised residual is the t-statistic of a dummy for its observation."""
    return [OLS(y, np.column_stack([dummy, X])).fit().tvalues[0] for dummy in np.eye(len(y))]
