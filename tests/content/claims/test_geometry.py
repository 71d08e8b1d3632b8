"""Monte Carlo checks of the claims in lesson 01."""

import numpy as np
import pytest

from linreg_core import add_constant, ols


def fit_ols(x, y):
    return ols(add_constant(x), y, "classical")


def generate_outlier_fits(x_outlier):
    """Yield each sample's fits without and with the outlier ``(x_outlier, -4)``."""
    for market, noise in np.random.default_rng(0).standard_normal((300, 2, 20)):
        stock = market + 0.8 * noise
        yield fit_ols(market, stock), fit_ols(np.r_[market, x_outlier], np.r_[stock, -4])


def test_residual_is_leave_one_out_error_times_one_minus_leverage():
    for fit_clean, fit_outlier in generate_outlier_fits(8):
        prediction_error = -4 - fit_clean.beta @ [1, 8]
        assert fit_outlier.resid[-1] == pytest.approx(
            (1 - fit_outlier.leverage[-1]) * prediction_error
        )
        assert fit_outlier.leverage.sum() == pytest.approx(2)


def test_outlier_has_the_largest_residual_at_low_leverage_but_not_at_high_leverage():
    low_leverage_fits, high_leverage_fits = (
        [fit_outlier for _, fit_outlier in generate_outlier_fits(x_outlier)]
        for x_outlier in (2, 24)
    )
    assert np.mean([abs(fit.resid).argmax() == 20 for fit in low_leverage_fits]) > 0.95
    assert np.mean([abs(fit.resid).argmax() == 20 for fit in high_leverage_fits]) < 0.05
    assert all(fit.beta[1] < 0 and fit.leverage[-1] > 0.9 for fit in high_leverage_fits)


def test_residuals_are_orthogonal_to_an_endogenous_regressor():
    for x, noise in np.random.default_rng(1).standard_normal((50, 2, 200)):
        fit = fit_ols(x, x + (0.8 * x + noise))
        assert fit.beta[1] > 1.4
        assert fit.resid @ x == pytest.approx(0, abs=1e-9)


def test_grouping_estimator_is_unbiased_and_less_efficient_under_skewed_errors():
    rng = np.random.default_rng(2)
    for x in rng.standard_normal((20, 20)):
        group_sign, x_centred = np.sign(x - np.median(x)), x - x.mean()
        weights = np.c_[x_centred / (x_centred @ x), group_sign / (group_sign @ x)]
        slopes = (x + rng.exponential(size=(20_000, 20)) - 1) @ weights
        weight_difference = weights[:, 1] - weights[:, 0]
        assert slopes.mean(axis=0) == pytest.approx(1, abs=0.01)
        assert np.diff(slopes.var(axis=0))[0] == pytest.approx(
            weight_difference @ weight_difference, rel=0.15
        )


@pytest.mark.parametrize("rho", [0.3, 0.8, 0.99])
def test_partialling_out_the_market_reproduces_the_multiple_regression(rho):
    half_partialled_slopes = []
    for market, idiosyncratic, noise in np.random.default_rng(3).standard_normal((100, 3, 250)):
        sector = rho * market + np.sqrt(1 - rho**2) * idiosyncratic
        fund = 1.5 * market - 0.5 * sector + 0.5 * noise
        fit_full = fit_ols(np.c_[market, sector], fund)
        fit_fund, fit_sector = fit_ols(market, fund), fit_ols(market, sector)
        slope = fit_full.beta[2]
        assert fit_ols(fit_sector.resid, fit_fund.resid).resid == pytest.approx(fit_full.resid)
        assert fit_ols(fit_sector.resid, fund).beta[1] == pytest.approx(slope)
        assert fit_ols(sector, fit_fund.resid).beta[1] == pytest.approx((1 - fit_sector.r2) * slope)
        assert fit_full.se[2] == pytest.approx(fit_full.resid_sd / np.linalg.norm(fit_sector.resid))
        half_partialled_slopes.append(
            fit_ols(sector - fit_sector.fitted / 2, fund - fit_fund.fitted / 2).beta[1]
        )
    expected = 1.5 * rho / 4 / (1 - rho**2 + rho**2 / 4) - 0.5
    assert np.mean(half_partialled_slopes) == pytest.approx(expected, abs=0.02)
