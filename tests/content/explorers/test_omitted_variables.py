"""Lesson 07's explorer against statsmodels, fitted to each replication."""

import numpy as np
import pytest
import statsmodels.api as sm

from tests.content.explorers.loading import load_explorer, parse_numbers

CASES = {
    "between": {"rho": 0.45, "beta2": 0.25},
    "beyond": {"rho": -0.99, "beta2": 3.0},
    "edited": {"beta1": -2.0, "sigma": 3.0, "n": 15, "seed": 3},
}


def fit_slopes(rho, beta2, beta1, sigma, n, replications, seed):
    """Return the slopes of x1 in the short and the long regression, of shape (2, replications)."""
    slopes = []
    for x1, z, error in np.random.default_rng(seed).standard_normal((replications, 3, n)):
        x2 = rho * x1 + np.sqrt(1 - rho**2) * z
        y, X = beta1 * x1 + beta2 * x2 + sigma * error, np.c_[np.ones(n), x1, x2]
        slopes.append([sm.OLS(y, X[:, :k]).fit().params[1] for k in (2, 3)])
    return np.transpose(slopes)


@pytest.mark.parametrize("values", CASES.values(), ids=CASES)
def test_omission_matches_statsmodels(values):
    explorer = load_explorer("07-omission")
    arguments = explorer.arguments | values | {"replications": 40}
    rho, beta2, beta1 = (arguments[name] for name in ("rho", "beta2", "beta1"))
    numbers = parse_numbers(explorer.render_frame(**arguments).caption)
    spread, bias = explorer.axes
    slopes = fit_slopes(**arguments)

    assert numbers[:3] == [beta1, beta2, rho]
    assert numbers[3] == pytest.approx(beta1 + beta2 * rho, abs=0.005)
    assert numbers[4:8:2] == pytest.approx(slopes.mean(axis=1), abs=0.005)
    assert numbers[5:8:2] == pytest.approx(slopes.std(axis=1), abs=0.0005)
    assert numbers[8:] == pytest.approx(slopes.std(axis=1, ddof=1) / np.sqrt(40), abs=0.00005)

    assert "40 replications" in spread.get_title("left")
    for outline, estimates in zip(spread.lines[-3:-1], slopes, strict=True):
        edges, heights = outline.get_xdata()[1:-1:2], outline.get_ydata()[1:-1:2]
        bin_width = np.ptp(spread.get_xlim()) / 80
        centre = np.average(edges + bin_width / 2, weights=heights - outline.get_ydata()[0])
        assert centre == pytest.approx(estimates.mean(), abs=bin_width / 2 + estimates.std() / 10)

    formula, long_means, short_means = bias.lines[-3:]
    assert formula.get_ydata() == pytest.approx([beta1 - beta2, beta1 + beta2])
    for r in (rho, -0.3):
        actual = [dict(line.get_xydata())[r] for line in (short_means, long_means)]
        assert actual == pytest.approx(fit_slopes(**arguments | {"rho": r}).mean(axis=1))
    assert bias.get_ylim()[0] <= beta1 - abs(beta2) < beta1 + abs(beta2) <= bias.get_ylim()[1]


def test_omission_density_has_the_simulated_mean_and_sd():
    explorer = load_explorer("07-omission")
    frame = explorer.render_frame(rho=0.5, beta2=3.0, beta1=-2.0, sigma=2.0, n=12)
    expected_mean, expected_sd = parse_numbers(frame.caption)[4:6]
    x, heights = explorer.axes[0].lines[-1].get_data()
    mean = np.average(x, weights=heights - 1)
    assert mean == pytest.approx(expected_mean, abs=0.06)
    sd = np.sqrt(np.average((x - mean) ** 2, weights=heights - 1))
    assert sd == pytest.approx(expected_sd, rel=0.04)
