"""Lesson 09's explorers against statsmodels, fitted to each replication."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from tests.content.explorers.assertions import assert_in_view
from tests.content.explorers.loading import load_explorer, parse_numbers

MOVING_NOISE_CASES = {
    "between": {"tilt": 1.234},
    "beyond": {"tilt": 8.0},
    "edited": {"cov": "hc0", "level": 0.8, "n": 12, "x_seed": 2, "seed": 3},
}
WEIGHTING_CASES = {
    "between": {"q": 1.234},
    "beyond": {"q": -6.0},
    "edited": {"slope": 5.0, "true_q": 1.0, "sigma": 0.6, "max_size": 200.0, "n": 30, "seed": 3},
}


@pytest.mark.parametrize("values", MOVING_NOISE_CASES.values(), ids=MOVING_NOISE_CASES)
def test_moving_noise_matches_statsmodels(values):
    explorer = load_explorer("09-moving_noise")
    arguments = explorer.arguments | values | {"replications": 50}
    tilt, cov, level, n = (arguments[name] for name in ("tilt", "cov", "level", "n"))
    numbers = parse_numbers(explorer.render_frame(**arguments).caption)
    noise, covers = explorer.axes
    x = np.sort(np.random.default_rng(arguments["x_seed"]).standard_normal(n))
    X, variance = sm.add_constant(x), (1 + x**2) ** tilt / np.mean((1 + x**2) ** tilt)
    errors = np.random.default_rng(arguments["seed"]).normal(0, np.sqrt(variance), (50, n))
    intervals = [
        [
            sm.OLS(x + error, X).fit(cov_type=name, use_t=True).conf_int(1 - level)[1]
            for name in ("nonrobust", cov.upper())
        ]
        for error in errors
    ]
    is_covered = np.prod(np.subtract(intervals, 1), axis=2) < 0
    coverage = 100 * is_covered.mean(axis=0)
    coefficients = np.linalg.pinv(X)[1]
    sd_ratio = np.sqrt(coefficients**2 @ variance / np.sum(coefficients**2))

    assert numbers[:2] == [tilt, pytest.approx(sd_ratio, abs=0.005)]
    assert numbers[2:4] == pytest.approx(coverage)
    assert numbers[4:] == pytest.approx(100 * stats.sem(is_covered, ddof=0), abs=0.05)

    sample, _, upper_band = noise.lines[-3:]
    assert sample.get_xydata() == pytest.approx(np.c_[x, errors[0]])
    assert upper_band.get_ydata() == pytest.approx(2 * np.sqrt(variance))
    assert_in_view(noise, *sample.get_data())
    assert_in_view(noise, *upper_band.get_data())

    theory, classical, robust = covers.lines[-3:]
    actual = [dict(line.get_xydata())[tilt] for line in (classical, robust)]
    assert actual == pytest.approx(coverage)
    expected = 100 * stats.chi2.cdf(stats.chi2.ppf(level, 1) / sd_ratio**2, 1)
    assert np.interp(tilt, *theory.get_data()) == pytest.approx(expected, abs=0.05)
    assert_in_view(covers, *classical.get_data())
    assert parse_numbers(covers.get_title("left") + " " + covers.get_ylabel()) == [100 * level, 50]
    assert cov.upper() in covers.get_legend().get_texts()[0].get_text()


@pytest.mark.parametrize("values", WEIGHTING_CASES.values(), ids=WEIGHTING_CASES)
def test_weighting_matches_statsmodels(values):
    explorer = load_explorer("09-weighting")
    arguments = explorer.arguments | values | {"replications": 50}
    q, slope, sigma, n = (arguments[name] for name in ("q", "slope", "sigma", "n"))
    numbers = parse_numbers(explorer.render_frame(**arguments).caption)
    rows, precision = explorer.axes
    size = np.geomspace(1, arguments["max_size"], n)
    X, weights = sm.add_constant(size), size**-q
    log_sd = np.sqrt(np.log(1 + (np.exp(sigma**2) - 1) * size ** (arguments["true_q"] - 2)))
    distribution = stats.lognorm(log_sd, scale=slope * size / stats.lognorm.mean(log_sd))
    variance = distribution.var()
    assert variance == pytest.approx(variance[0] * size ** arguments["true_q"])
    dividends = distribution.rvs((50, n), random_state=np.random.default_rng(arguments["seed"]))
    slopes = np.array([sm.WLS(y, X, weights).fit().params[1] for y in dividends])
    ols_variance = np.linalg.pinv(X)[1] ** 2 @ variance
    wls_variance = np.linalg.solve(X.T * weights @ X, X.T * weights)[1] ** 2 @ variance
    ratio, theory_ratio = slopes.var() / ols_variance, wls_variance / ols_variance

    expected = [q, slopes.mean(), stats.sem(slopes), 50, slope, ratio, theory_ratio]
    assert numbers[0] == q
    assert numbers == pytest.approx(expected, abs=0.005)

    (points,) = rows.collections
    assert np.asarray(points.get_offsets()) == pytest.approx(np.c_[size, dividends[0]])
    assert np.corrcoef(points.get_sizes(), weights)[0, 1] == pytest.approx(1)
    assert rows.lines[0].get_ydata() == pytest.approx(slope * size[[0, -1]])
    assert_in_view(rows, *points.get_offsets().T)

    theory, ratios, marker = precision.lines[-3:]
    assert np.interp(q, *theory.get_data()) == pytest.approx(theory_ratio, rel=0.005)
    assert dict(ratios.get_xydata())[q] == pytest.approx(ratio)
    assert marker.get_xydata()[0] == pytest.approx([q, ratio])
    assert_in_view(precision, *marker.get_data())
