import numpy as np
import pandas as pd
from linearmodels import PanelOLS
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.sandwich_covariance import cov_cluster, cov_cluster_2groups

from tests.content.questions.keys.designs import draw_normal, fit_ols, make_shocks
from tests.content.questions.keys.registry import register


@register("panels-inflation")
def cluster_by_firm(years, rho_x, rho_e, reported):
    effect, *idiosyncratic = make_shocks(years + 1)
    x, error = (
        (np.sqrt(rho) * effect + np.sqrt(1 - rho) * np.array(idiosyncratic)).T
        for rho in (rho_x, rho_e)
    )
    # One firm for each pair of an x path and an error path makes the two exactly independent.
    x, error = np.repeat(x, len(x), axis=0).ravel(), np.tile(error, (len(x), 1)).ravel()
    fit = OLS(error, x).fit()
    clustered = cov_cluster(fit, np.arange(len(x)) // years, use_correction=False)
    return reported * fit.HC0_se[0] / np.sqrt(clustered[0, 0])


@register("panels-which")
def simulate_effects():
    firm, month = np.indices((150, 150)).reshape(2, -1)

    def fits_facts(groups, share=0.25):
        effects = draw_normal(2, 150, seed=1)[:, groups]
        x, y = np.sqrt(share) * effects + np.sqrt(1 - share) * draw_normal(2, len(groups))
        fit = fit_ols(y, x)
        covariances = np.array(cov_cluster_2groups(fit, firm, month))
        two_way, by_firm, by_month = np.sqrt(covariances[:, 1, 1]) / fit.HC1_se[1]
        return abs(by_firm - 1) < 0.2 and min(by_month, two_way) > 2.5

    return {
        "within a month": fits_facts(month),
        "within firms": fits_facts(firm),
        "safe to report": fits_facts(month, share=0),
    }


@register("panels-degrees")
def fit_firm_effects(firms, years, slopes, printed):
    data = draw_normal(firms, years, slopes + 1)
    demeaned = (data - data.mean(axis=1, keepdims=True)).reshape(-1, slopes + 1)
    scale = printed / OLS(demeaned[:, 0], demeaned[:, 1:]).fit().bse[0]
    index = pd.MultiIndex.from_product([range(firms), range(years)])
    panel = pd.DataFrame(data.reshape(-1, slopes + 1), index)
    fit = PanelOLS(scale * panel[0], panel.iloc[:, 1:], entity_effects=True).fit()
    return fit.std_errors.iloc[0]


@register("panels-cluster")
def compute_clustered_errors(X, y, groups):
    return OLS(y, X).fit(cov_type="cluster", cov_kwds={"groups": groups}).bse
