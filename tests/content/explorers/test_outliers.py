"""Lesson 10's explorer, against statsmodels and against deleting each observation."""

import numpy as np
import pytest
import statsmodels.api as sm

from linreg_core import add_constant, ols
from tests.content.explorers.loading import (
    EXPLORER_PATHS,
    list_code_cells,
    load_explorer,
    parse_numbers,
)

KEY = "10-one_point"
parametrize_values = pytest.mark.parametrize(
    "values",
    [
        {"x_last": 17.25, "y_last": 7.125},
        {"x_last": -80.0, "y_last": 300.0},
        {"x": (-30, -4, 0, 11, 25, 60), "y": (41, 12, 19, 2, -3, -35)},
    ],
    ids=["between stops", "beyond stops", "other data"],
)


def fit_with_point(x, y, x_last, y_last):
    return sm.OLS(np.r_[y, y_last], sm.add_constant(np.r_[x, x_last])).fit()


def compute_cooks_distance(x, y, x_last, y_last):
    fit = fit_with_point(x, y, x_last, y_last)
    changes = fit.fittedvalues - np.polyval(np.polyfit(x, y, 1), np.r_[x, x_last])
    return changes @ changes / (2 * fit.scale)


@parametrize_values
def test_caption_and_plotted_data_match_statsmodels(values):
    explorer = load_explorer(KEY)
    caption, arguments = explorer.render_frame(**values).caption, explorer.arguments | values
    x, y, x_last, y_last = (arguments[name] for name in ["x", "y", "x_last", "y_last"])
    fit, coefficients_without = fit_with_point(**arguments), np.polyfit(x, y, 1)
    influence = fit.get_influence()
    diagnostics = np.c_[influence.hat_matrix_diag, influence.resid_studentized_internal]
    distance, slopes = compute_cooks_distance(**arguments), [fit.params[1], coefficients_without[0]]
    expected = [x_last, y_last, *diagnostics[-1], distance, *slopes]
    assert parse_numbers(caption) == pytest.approx(expected, abs=0.005)

    plane, leverage_panel = explorer.axes
    points, line_without, line_with, diamond = (line.get_xydata() for line in plane.lines[-4:])
    assert np.vstack([points, diamond]) == pytest.approx(np.c_[[*x, x_last], [*y, y_last]])
    assert line_without[:, 1] == pytest.approx(np.polyval(coefficients_without, line_without[:, 0]))
    assert line_with[:, 1] == pytest.approx(np.polyval(fit.params[::-1], line_with[:, 0]))
    plotted = np.vstack([line.get_xydata() for line in leverage_panel.lines[-2:]])
    assert plotted == pytest.approx(diagnostics)
    assert all(plane.viewLim.contains(*point) for point in [*points, *diamond])
    assert all(leverage_panel.viewLim.contains(*point) for point in plotted)


@parametrize_values
def test_shaded_region_is_where_cooks_distance_exceeds_one(values):
    explorer = load_explorer(KEY)
    explorer.render_frame(**values)
    plane, (x, y) = explorer.axes[0], ((explorer.arguments | values)[name] for name in "xy")
    boundary = np.vstack([line.get_xydata() for line in plane.lines[:2]])
    boundary = boundary[[plane.viewLim.fully_contains(*point) for point in boundary]][::5]
    assert len(boundary) > 10
    assert [compute_cooks_distance(x, y, *point) for point in boundary] == pytest.approx(
        np.ones(len(boundary))
    )
    corners = plane.viewLim.min, plane.viewLim.max
    for point in np.random.default_rng(0).uniform(*corners, size=(40, 2)):
        is_shaded = any(region.get_paths()[0].contains_point(point) for region in plane.collections)
        assert is_shaded == (compute_cooks_distance(x, y, *point) > 1)
    assert all(compute_cooks_distance(x, y, *text.xy) > 1 for text in plane.texts)


def test_default_arguments_are_the_data_of_the_lesson():
    (source,) = [s for s in list_code_cells(EXPLORER_PATHS[KEY]) if s.startswith("x = ")]
    namespace = {"np": np, "add_constant": add_constant, "ols": ols}
    exec(source, namespace)
    arguments = load_explorer(KEY).arguments
    for name in "xy":
        assert [*arguments[name], arguments[f"{name}_last"]] == list(namespace[name])
