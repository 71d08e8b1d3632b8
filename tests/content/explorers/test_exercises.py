"""Lesson 14's explorer agrees with a numerical minimisation of the lasso objective."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from tests.content.explorers.loading import load_explorer, parse_numbers


def minimize_objective(b, lam):
    return minimize_scalar(lambda beta: (beta - b) ** 2 / 2 + lam * abs(beta), tol=1e-12)


@pytest.mark.parametrize(
    ("b", "lam"), [(0.237, 0.125), (-0.004, 0.001), (0.12, 0), (-7.5, 2.25), (0.3, 40)]
)
def test_corner_matches_numerical_minimum(b, lam):
    explorer = load_explorer("14-corner")
    caption = explorer.render_frame(b=b, lam=lam).caption
    objective, threshold = explorer.axes
    expected = minimize_objective(b, lam)

    assert parse_numbers(caption) == pytest.approx([lam, b, expected.x], abs=1e-6)
    for ax, point in [(objective, (expected.x, expected.fun)), (threshold, (b, expected.x))]:
        assert ax.lines[-1].get_xydata()[0] == pytest.approx(point, abs=1e-6)
        assert ax.viewLim.contains(*point)

    x, y = objective.lines[-2].get_data()
    assert y.min() >= expected.fun - 1e-9
    assert x[y.argmin()] == pytest.approx(expected.x, abs=x[1] - x[0])
    x, y = threshold.lines[-2].get_xydata()[::25].T
    assert y == pytest.approx([minimize_objective(value, lam).x for value in x], abs=1e-5)
    assert np.ptp(x) > 0.9 * threshold.viewLim.width
