import numpy as np
from scipy import stats
from statsmodels.regression.linear_model import OLS

from tests.content.questions.keys.designs import make_shocks
from tests.content.questions.keys.registry import register


@register("refresher-search")
def evaluate_order_statistic(tries, p):
    """Under the null, p-values are uniform, and the minimum of `tries` is Beta(1, tries)."""
    return stats.beta.cdf(p, 1, tries)


@register("refresher-direction")
def construct_bond_returns():
    directions = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])
    X = make_shocks(3, n=50).T * [3, 1, 0.01] @ directions
    short, medium, long = X.T
    return {
        "twice as volatile": medium.std() > 1.5 * short.std(),
        "Most of the": np.var(X @ directions[2]) > X.var(axis=0).sum() / 2,
        "negatively correlated": np.corrcoef(medium, short)[0, 1] < 0,
        "average of the other two": np.std(medium - (short + long) / 2) < 0.02 * medium.std(),
    }


@register("refresher-alpha")
def integrate_posterior(record, years, sigma, tau):
    skill = np.linspace(-12 * tau, 12 * tau, 1001)
    results = record + sigma * np.linspace(-1, 1, years)  # any yearly results with this mean
    likelihood = stats.norm.pdf(results[:, None], skill, sigma).prod(axis=0)
    return np.average(skill, weights=stats.norm.pdf(skill, 0, tau) * likelihood)


@register("refresher-newey-west")
def compute_hac_error(y, lags):
    options = {"maxlags": lags, "use_correction": False}
    return OLS(y, np.ones(len(y))).fit(cov_type="HAC", cov_kwds=options).bse[0]
