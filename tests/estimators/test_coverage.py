"""Coverage of 95% confidence intervals for the slope in simulated panels."""

import numpy as np
import pytest

import linreg_core as lr
from linreg_core.worlds import panel_world

REPLICATIONS = 1000
pytestmark = pytest.mark.filterwarnings("ignore::linreg_core.NegativeVarianceWarning")


def assert_coverage(covered, expected_percentages):
    """Allow three standard errors, including the 0.8-point one of the expected rates."""
    expected = np.array(expected_percentages) / 100
    tolerance = 3 * np.sqrt(expected * (1 - expected) / len(covered) + 0.008**2)
    actual = np.mean(covered, axis=0)
    assert (np.abs(actual - expected) < tolerance).all(), actual


def is_slope_covered(fit):
    lower, upper = fit.conf_int()[1]
    return lower < 1 < upper


@pytest.mark.parametrize(
    ("firm_share", "month_share", "expected_percentages"),
    [
        # Classical, White, by firm, by month, two-way, Fama-MacBeth.
        (1 / 2, 0, [39, 39, 95, 35, 95, 35]),
        (0, 1 / 2, [31, 31, 27, 94, 94, 96]),
        (1 / 3, 1 / 3, [36, 36, 77, 86, 94, 34]),
    ],
)
def test_coverage_under_firm_and_month_effects_matches_lesson(
    firm_share, month_share, expected_percentages
):
    covered = []
    for seed in range(5000, 5000 + REPLICATIONS):
        world = panel_world(seed, firm_share=firm_share, month_share=month_share)
        X, y = lr.add_constant(world.x.ravel()), world.y.ravel()
        firm, month = world.firm.ravel(), world.month.ravel()
        fits = [lr.ols(X, y, cov) for cov in ("classical", "hc")]
        fits += [lr.ols(X, y, "cluster", groups=groups) for groups in (firm, month, (firm, month))]
        fits.append(lr.fama_macbeth(world.y.T, X.reshape(100, 60, 2).swapaxes(0, 1)))
        covered.append(list(map(is_slope_covered, fits)))
    assert_coverage(covered, expected_percentages)


def test_coverage_with_five_clusters_matches_lesson():
    covered = []
    for seed in range(5000, 5000 + 3 * REPLICATIONS):
        world = panel_world(seed, firms=5)
        X, y, firm = lr.add_constant(world.x.ravel()), world.y.ravel(), world.firm.ravel()
        clustered, jackknife = (lr.ols(X, y, cov, groups=firm) for cov in ("cluster", "jackknife"))
        is_covered_by_normal = abs(clustered.beta[1] - 1) < 1.96 * clustered.se[1]
        covered.append(
            [is_covered_by_normal, is_slope_covered(clustered), is_slope_covered(jackknife)]
        )
    assert_coverage(covered, [77, 90, 96])
