"""The worlds reject invalid parameters with an error that names them."""

import pytest

from linreg_core import worlds
from linreg_core.exceptions import EstimationError, InputError
from linreg_core.worlds.panel_errors import PanelHistories


@pytest.mark.parametrize(
    ("simulate", "parameters"),
    [
        (worlds.factor_world, {"rho": 1.2}),
        (worlds.predictor_world, {"correlation": -0.1}),
        (worlds.panel_world, {"month_share": 0.6}),
        (worlds.stale_world, {"late_share": 2}),
        (worlds.noise_world, {"horizon": 0}),
    ],
)
def test_world_rejects_out_of_range_parameter(simulate, parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        simulate(**parameters)


def test_panel_fama_macbeth_rejects_regressor_constant_within_months():
    with pytest.raises(EstimationError, match="month_share must be below 1"):
        PanelHistories(range(2), firms=4, months=5).fama_macbeth(firm_share=0, month_share=1)


def test_panel_fama_macbeth_rejects_too_many_lags():
    with pytest.raises(InputError, match="lags must be between 0 and 4, not 5"):
        PanelHistories(range(2), firms=4, months=5).fama_macbeth(lags=5)
