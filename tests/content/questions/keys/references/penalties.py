import numpy as np
from scipy.optimize import brentq, least_squares
from sklearn.linear_model import Ridge, ridge_regression
from statsmodels.regression.linear_model import WLS

from tests.content.questions.keys.designs import fit_ols, make_shocks
from tests.content.questions.keys.registry import register
from tests.content.questions.keys.solvers import fit_elastic_net, sweep_coordinates

register("penalties-sweep")(sweep_coordinates)


@register("penalties-directions")
def compare_ridge_with_ols(days, rho, lam):
    first, second, error = make_shocks(3, n=days, rho=rho)
    X, y = np.column_stack([first, second]), 2 * first + 0.5 * second + error
    contrasts = np.array([[1, 1], [1, -1]])
    return contrasts @ Ridge(lam).fit(X, y).coef_ / (contrasts @ fit_ols(y, X).params[1:])


@register("penalties-zero")
def inspect_excluded_signal():
    """Both signals have a true coefficient, and the lasso still sets the second to zero."""
    first, second, error = make_shocks(3, n=500, rho=0.98)
    X, y, lam = np.column_stack([first, second]), 1.5 * first - 0.5 * second + 0.3 * error, 0.1
    beta = fit_elastic_net(X, y, lam)
    assert beta[0] > 0.5 and beta[1] == 0
    steps = np.r_[-np.geomspace(1e-4, 1), np.geomspace(1e-4, 1)]
    residual = y - X @ beta
    gains = [np.mean(residual**2 - (residual - step * second) ** 2) / 2 for step in steps]
    return {
        "does not predict": fit_ols(y, second).pvalues[1] > 0.05,
        "merely tracks": np.isclose(fit_ols(y, X).params[2], 0),
        "not significantly": fit_ols(y, X).pvalues[2] > 0.05,
        "worth its penalty": np.all(gains < lam * abs(steps)),
    }


@register("penalties-prior")
def match_ridge_and_prior(rows, lam, sigma):
    X = make_shocks(2, n=rows, rho=0.5).T
    y = X @ [1, 2]
    expected = least_squares(
        lambda beta: np.r_[(y - X @ beta) / np.sqrt(2 * rows), np.sqrt(lam / 2) * beta], [0, 0]
    ).x[0]

    def compute_posterior_mean(tau):
        """The prior enters as one pseudo-observation of zero for each coefficient."""
        precisions = np.r_[np.full(rows, sigma**-2), tau**-2, tau**-2]
        return WLS(np.r_[y, 0, 0], np.vstack([X, np.eye(2)]), precisions).fit().params[0]

    penalty = brentq(lambda penalty: ridge_regression(X, y, penalty)[0] - expected, 1, 1e4)
    return penalty, brentq(lambda tau: compute_posterior_mean(tau) - expected, 0.005, 0.5)
