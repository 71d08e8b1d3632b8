"""Regressions, timed from the data to the standard errors, and regression diagnostics.

Each peer library receives the data in its native format, with every option that reduces its work.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyfixest
import statsmodels.api as sm
from linearmodels import IV2SLS, FamaMacBeth, PanelOLS
from statsmodels.stats.diagnostic import het_white
from statsmodels.stats.outliers_influence import variance_inflation_factor

import linreg_core as lr
from benchmarks.estimators.comparison import BenchmarkCase, Implementation
from benchmarks.estimators.panel_data import REGRESSOR_NAMES, PanelData, simulate_panel

HAC_LAGS = 10
PEER_NAMES = ("statsmodels", "linearmodels", "pyfixest")
# Only these cases run on the large panel.
LARGE_PANEL_MIN_RATIOS = {
    "classical": 10,
    "White": 5,
    "HAC": 3,
    "clustered": 10,
    "two-way clustered": 10,
    "fixed effects": 5,
    "two-way fixed effects": 5,
    "Fama-MacBeth": 10,
}


def generate_cases() -> Iterator[BenchmarkCase]:
    """Yield the cases at 1,000 observations, as arrays and DataFrames, then at one million."""
    small = simulate_panel(1000, month_count=20)
    frame = small.to_frame()
    for input_type, data in (("arrays", small), ("DataFrames", small.to_pandas())):
        for case in (*_generate_regression_cases(data, frame), *_generate_diagnostic_cases(data)):
            yield replace(case, name=f"{case.name}, 1,000 rows, {input_type}")
    large = simulate_panel(1_000_000, month_count=100)
    for case in _generate_regression_cases(large, large.to_frame()):
        if min_ratio := LARGE_PANEL_MIN_RATIOS.get(case.name):
            yield replace(case, name=f"{case.name}, 1,000,000 rows", min_ratio=min_ratio)


def _generate_regression_cases(data: PanelData, frame: pd.DataFrame) -> Iterator[BenchmarkCase]:
    """Yield one case per estimator of the standard errors. ``frame`` is ``data`` as one table."""
    X, y, firm, month = data.X, data.y, data.firm, data.month
    panel = frame.set_index(["firm", "month"])
    panel_y, panel_X = panel.y, panel[["const", *REGRESSOR_NAMES]]
    panel_regressors = panel[REGRESSOR_NAMES]

    # Each bind_* function returns a callable that fits the model and returns its standard errors.
    def bind_ols(cov: Any, **options: Any) -> Implementation:
        return lambda: lr.ols(X, y, cov, **options).se

    def bind_statsmodels(cov: str, **options: Any) -> Implementation:
        return lambda: sm.OLS(y, X, hasconst=True).fit(cov_type=cov, cov_kwds=options).bse

    def bind_linearmodels(cov: str, **options: Any) -> Implementation:
        return lambda: (
            IV2SLS(y, X, None, None).fit(cov_type=cov, debiased=True, **options).std_errors
        )

    def bind_panel_ols(*, time_effects: bool) -> Implementation:
        options = {"entity_effects": True, "time_effects": time_effects, "check_rank": False}
        return lambda: PanelOLS(panel_y, panel_regressors, **options).fit().std_errors

    def bind_pyfixest(vcov: Any, effects: str = "", **options: Any) -> Implementation:
        formula = f"y ~ {' + '.join(REGRESSOR_NAMES)}{effects}"
        options = {"lean": True, "copy_data": False, "store_data": False} | options
        return lambda: pyfixest.feols(formula, frame, vcov, **options).se()

    two_way_groups = np.column_stack([firm, month])
    # The peers are in the order of PEER_NAMES, with None for a library that is not compared.
    for name, implementation, *peers in [
        ("classical", bind_ols("classical"),
         bind_statsmodels("nonrobust"),
         bind_linearmodels("unadjusted"),
         bind_pyfixest("iid")),
        ("White", bind_ols("hc"),
         bind_statsmodels("HC1"),
         bind_linearmodels("robust"),
         bind_pyfixest("HC1")),
        ("HC3", bind_ols("hc3"),
         bind_statsmodels("HC3"),
         None,
         bind_pyfixest("HC3", ssc=pyfixest.ssc(k_adj=False))),
        ("HAC", bind_ols("hac", lags=HAC_LAGS),
         bind_statsmodels("HAC", maxlags=HAC_LAGS, use_correction=True),
         bind_linearmodels("kernel", bandwidth=HAC_LAGS),
         bind_pyfixest("NW", vcov_kwargs={"lag": HAC_LAGS, "time_id": "row"})),
        ("clustered", bind_ols("cluster", groups=firm),
         bind_statsmodels("cluster", groups=firm),
         bind_linearmodels("clustered", clusters=firm),
         bind_pyfixest({"CRV1": "firm"})),
        ("two-way clustered", bind_ols("cluster", groups=(firm, month)),
         bind_statsmodels("cluster", groups=two_way_groups),
         None,
         bind_pyfixest({"CRV1": "firm + month"}, ssc=pyfixest.ssc(G_df="conventional"))),
        ("jackknife", bind_ols("jackknife", groups=firm),
         bind_statsmodels("cluster-crv3", groups=firm),
         None,
         lambda: bind_pyfixest({"CRV3": "firm"}, ssc=pyfixest.ssc(k_adj=False, G_adj=False),
                               store_data=True)()
         * np.sqrt(1 - 1 / (firm.max() + 1))),
        ("wls", lambda: lr.wls(X, y, data.weights, "classical").se,
         lambda: sm.WLS(y, X, data.weights, hasconst=True).fit().bse,
         None,
         bind_pyfixest("iid", weights="w")),
        ("fixed effects", lambda: lr.fixed_effects(data.regressors, y, firm, "classical").se,
         None,
         bind_panel_ols(time_effects=False),
         bind_pyfixest("iid", " | firm")),
        ("two-way fixed effects",
         lambda: lr.fixed_effects(data.regressors, y, (firm, month), "classical").se,
         None,
         bind_panel_ols(time_effects=True),
         bind_pyfixest("iid", " | firm + month")),
    ]:  # fmt: skip
        named_peers = zip(PEER_NAMES, peers, strict=True)
        yield BenchmarkCase(
            name, implementation, {library: peer for library, peer in named_peers if peer}
        )

    boundaries = np.flatnonzero(np.diff(month, prepend=-1, append=-1))
    periods = list(map(slice, boundaries[:-1], boundaries[1:]))
    yield BenchmarkCase(
        "Fama-MacBeth",
        lambda: lr.fama_macbeth([y[rows] for rows in periods], [X[rows] for rows in periods]).se,
        {"linearmodels": lambda: FamaMacBeth(panel_y, panel_X).fit().std_errors},
    )


def _generate_diagnostic_cases(data: PanelData) -> Iterator[BenchmarkCase]:
    """Yield the cases whose only peer is statsmodels: GLS and the diagnostics."""
    X, y = data.X, data.y
    indices = np.arange(len(y))
    omega = 0.5 ** np.abs(indices[:, None] - indices)  # The correlation matrix of an AR(1).
    for name, implementation, peer in [
        ("gls", lambda: lr.gls(X, y, omega, "classical").se,
         lambda: sm.GLS(y, X, omega, hasconst=True).fit().bse),
        ("vif", lambda: lr.vif(X),
         lambda: [variance_inflation_factor(X, j) for j in range(1, X.shape[1])]),
        ("fit and white_test", lambda: lr.white_test(lr.ols(X, y, "classical")).statistic,
         lambda: het_white(sm.OLS(y, X, hasconst=True).fit().resid, X)[0]),
        ("fit and cooks_distance", lambda: lr.cooks_distance(lr.ols(X, y, "classical")),
         lambda: sm.OLS(y, X, hasconst=True).fit().get_influence().cooks_distance[0]),
    ]:  # fmt: skip
        yield BenchmarkCase(name, implementation, {"statsmodels": peer})
