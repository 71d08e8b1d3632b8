from tests.content.questions.keys.designs import fit_nested_models, fit_ols, make_shocks
from tests.content.questions.keys.registry import register


@register("omitted-airline")
def omit_oil(beta, oil_beta, rho, market_sd, oil_sd):
    market, oil, error = make_shocks(3, rho=rho) * [[market_sd], [oil_sd], [1]]
    y = beta * market + oil_beta * oil + error
    short, long = fit_ols(y, market), fit_ols(y, market, oil)
    return short.params[1], short.resid.var() - long.resid.var()


@register("omitted-adjusted")
def add_regressor(rows, columns, t):
    long, short = fit_nested_models(rows, columns, t)
    return 1 - long.ssr / short.ssr, 1 - (1 - long.rsquared_adj) / (1 - short.rsquared_adj)


@register("omitted-account")
def remove_each_effect(x, Z, y):
    """How far the short slope falls when one control's fitted effect is subtracted from y."""
    effects = Z * fit_ols(y, x, Z).params[2:]
    return [fit_ols(y, x).params[1] - fit_ols(y - effect, x).params[1] for effect in effects.T]
