import numpy as np
from scipy.optimize import brentq
from scipy.stats import zscore
from statsmodels.regression.linear_model import OLS

from tests.content.questions.keys.designs import draw_normal, fit_ols
from tests.content.questions.keys.registry import register


@register("geometry-orthogonal")
def fit_misspecified_model():
    x, noise = draw_normal(2, 2000)
    error = 0.8 * x + x**2 + noise
    fit = fit_ols(x + error, x)
    return {
        "Nothing": abs(np.corrcoef(x, fit.resid)[0, 1]) < 1e-12,
        "unbiased": abs(fit.params[1] - 1) < 4 * fit.HC1_se[1],
        "linear": fit_ols(fit.resid, x, x**2).pvalues[2] > 0.001,
    }


@register("geometry-hidden")
def delete_distant_observation(n, distance, residual):
    x, y = draw_normal(2, n)
    x[0] = brentq(lambda value: zscore(np.r_[value, x[1:]])[0] - distance, 0, 1e4)
    y *= residual / fit_ols(y, x).resid[0]
    leverage = fit_ols(y, x).get_influence().hat_matrix_diag[0]
    return leverage, y[0] - fit_ols(y[1:], x[1:]).params @ [1, x[0]]


@register("geometry-partial")
def fit_full_regression(y, x, controls):
    fit = OLS(y, np.column_stack([x, controls])).fit()
    return fit.params[0], fit.bse[0]
