"""Seeded simulations with known parameters, and Monte Carlo summaries.

A *world* is a data-generating process. A *replication* is one sample from it; a parameter named
``histories`` is the number of replications. The order of the random draws is part of each world:
changing it changes the book's numbers.
"""

from linreg_core.worlds.factors import FactorWorld, factor_world
from linreg_core.worlds.hedge import HedgeHistories, HedgeWorld, hedge_world, stale_world
from linreg_core.worlds.monte_carlo import mean_and_error, rmse
from linreg_core.worlds.overlap import (
    PurgeExperiment,
    expected_scores,
    forward_sums,
    noise_world,
    persistent,
)
from linreg_core.worlds.panel import PanelWorld, panel_world
from linreg_core.worlds.predictors import PredictorWorld, predictor_world

__all__ = [
    "FactorWorld",
    "HedgeHistories",
    "HedgeWorld",
    "PanelWorld",
    "PredictorWorld",
    "PurgeExperiment",
    "expected_scores",
    "factor_world",
    "forward_sums",
    "hedge_world",
    "mean_and_error",
    "noise_world",
    "panel_world",
    "persistent",
    "predictor_world",
    "rmse",
    "stale_world",
]
