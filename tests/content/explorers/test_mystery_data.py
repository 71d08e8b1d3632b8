"""Lesson 17's explorer, against statsmodels on a sample that is rebuilt from the raw draws."""

import numpy as np
import pytest
import statsmodels.api as sm

from linreg_core.exceptions import InputError
from linreg_core.worlds.mystery import FAULTS, mystery
from tests.content.explorers.loading import load_explorer, parse_numbers

KEY = "17-field_guide"
OTHER_PARAMETERS = {"n": 95, "dealers": 7, "beta1": -2.125, "beta2": 3, "seed": 4}


def simulate_sample(fault, strength, n, dealers, beta1, beta2, seed):
    """Return x1, x2 and y, by the equations in the docstring of `mystery`."""
    rng = np.random.default_rng(seed)
    rng.integers(len(FAULTS))  # the random fault and coefficients, which the arguments replace
    rng.uniform(size=2)
    dealer, shocks = rng.permutation(np.arange(n) % dealers), rng.standard_normal((n + 10, 3))
    effects, price_errors = rng.standard_normal((2, dealers)), rng.standard_normal(n + 1)
    outlier_index = rng.integers(n)
    horizon = 1 + round(9 * strength) if fault == "overlap" else 1
    a = 0.95 * 10**-strength if fault == "collinearity" else 0.95
    observations = []
    for i in range(n):
        x1, z, error = shocks[i : i + horizon].sum(axis=0) / horizon**0.5
        if fault == "clusters":
            x1 = (1 - strength / 2) ** 0.5 * x1 + (strength / 2) ** 0.5 * effects[0, dealer[i]]
            error = (1 - strength / 2) ** 0.5 * error + (strength / 2) ** 0.5 * effects[
                1, dealer[i]
            ]
        elif fault == "heteroskedasticity":
            error *= (1 + 0.9 * strength * (x1**2 - 1)) ** 0.5
        elif fault == "curvature":
            error += 0.5 * strength * (x1**2 - 1)
        x2 = (1 - a**2) ** 0.5 * x1 + a * z
        y = beta1 * x1 + beta2 * x2 + error
        if fault == "noisy regressor":
            x1 += 0.7 * strength * (price_errors[i + 1] - price_errors[i])
        elif fault == "bad print" and i == outlier_index:
            x1 += 12 * strength
        observations.append((x1, x2, y))
    return np.transpose(observations)


@pytest.mark.parametrize("fault", list(FAULTS)[1:])
@pytest.mark.parametrize(
    "values", [{"strength": 0.625}, OTHER_PARAMETERS], ids=["between stops", "other parameters"]
)
def test_caption_and_residuals_match_statsmodels(fault, values):
    explorer = load_explorer(KEY)
    arguments = explorer.arguments | values | {"fault": fault}
    numbers = parse_numbers(explorer.render_frame(**arguments).caption)
    x1, x2, y = simulate_sample(**arguments)
    fit = sm.OLS(y, sm.add_constant(np.c_[x1, x2])).fit()
    assert numbers == [
        100 * arguments["strength"],
        round(fit.params[1], 2),
        round(fit.bse[1], 3),
        arguments["beta1"],
    ]

    left, right = explorer.axes
    points = np.c_[x1, fit.resid]
    assert left.lines[1].get_xydata() == pytest.approx(points)
    assert right.lines[1].get_ydata() == pytest.approx(fit.resid)
    assert right.get_xlim() == (0, arguments["n"])
    hidden = [list(point.round()) for point in points if not left.viewLim.contains(*point)]
    assert hidden == [parse_numbers(text.get_text()) for text in left.texts]
    assert len(hidden) == (fault == "bad print")


def test_default_arguments_give_the_default_sample_of_mystery():
    arguments = load_explorer(KEY).arguments
    expected = mystery(arguments["seed"], fault=arguments["fault"])
    assert np.array_equal(mystery(**arguments).y, expected.y)


@pytest.mark.parametrize(("name", "value"), [("n", 0), ("n", 60.5), ("dealers", 0)])
def test_mystery_rejects_invalid_count(name, value):
    with pytest.raises(InputError, match=f"^{name} must be an integer"):
        mystery(1, **{name: value})
