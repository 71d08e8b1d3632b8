import numpy as np
import pandas as pd
from sklearn.linear_model import QuantileRegressor
from statsmodels.regression.linear_model import OLS

from tests.content.questions.keys.designs import draw_normal, make_shocks
from tests.content.questions.keys.registry import register


@register("strengths-counterexample")
def check_additivity():
    x, first, second = draw_normal(3, 31)
    median = QuantileRegressor(alpha=0)
    slopes = [median.fit(x[:, None], y).coef_[0] for y in (first, second, first + second)]
    return {"not a linear function": abs(slopes[0] + slopes[1] - slopes[2]) > 0.01}


@register("strengths-endpoints")
def compare_trend_estimators(months, sigma):
    time, errors = np.arange(months), sigma * make_shocks(months)
    return [np.polyfit(time[rows], errors[rows], 1)[0].std() for rows in ([0, -1], time)]


@register("strengths-groups")
def compare_sorted_slope(x, size):
    errors = make_shocks(len(x))
    high, low = pd.Series(x).nlargest(size), pd.Series(x).nsmallest(size)
    gaps = errors[high.index].mean(axis=0) - errors[low.index].mean(axis=0)
    return np.polyfit(x, errors, 1)[0].var() / np.var(gaps / (high.mean() - low.mean()))


@register("strengths-shrink")
def regress_truth_on_estimates(beta, se):
    estimates = beta + se * make_shocks(1)[0]
    fit = OLS(np.full_like(estimates, beta), estimates).fit()
    return fit.params[0], np.sqrt(np.mean(fit.resid**2))
