import numpy as np
from scipy.optimize import brentq
from scipy.stats import binom
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

from tests.content.questions.keys.designs import draw_normal, fit_nested_models, make_shocks
from tests.content.questions.keys.registry import register


@register("selection-search")
def count_false_discoveries(signals, level, risk):
    return binom.sf(0, signals, level), brentq(lambda p: binom.sf(0, signals, p) - risk, 0, 1)


@register("selection-small-coefficient")
def compare_mean_squared_errors():
    winners, errors = [], draw_normal(10, 50_000)
    for rho in (0.3, 0.6, 0.95):
        X = make_shocks(2, n=10, rho=rho).T
        second_se = np.linalg.norm(np.linalg.pinv(X)[1])
        y = (X @ [1, second_se / 2])[:, None] + errors
        (kept, second), (dropped,) = np.linalg.pinv(X) @ y, np.linalg.pinv(X[:, :1]) @ y
        pretest = np.where(abs(second) > 1.96 * second_se, kept, dropped)
        estimates = {"keep": kept, "drop": dropped, "pretest": pretest}
        mse = {name: np.mean((values - 1) ** 2) for name, values in estimates.items()}
        winners.append(min(mse, key=mse.get))
    return {
        "Keep the second": set(winners) == {"keep"},
        "however strong": set(winners) == {"drop"},
        "Test it": set(winners) == {"pretest"},
        "correlation is weak": winners[0] == "drop" != winners[-1],
    }


@register("selection-folds")
def cross_validate_rss(X, y, m):
    forecasts = cross_val_predict(LinearRegression(fit_intercept=False), X, y, cv=KFold(m))
    return np.sum((y - forecasts) ** 2)


@register("selection-criteria")
def search_bic_threshold(rows, columns):
    def compute_bic_gain(t):
        long, short = fit_nested_models(rows, columns, t)
        return short.bic - long.bic

    return brentq(compute_bic_gain, 0.5, 5)
