"""The simulated panel on which the regressions are timed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

REGRESSOR_NAMES = [f"x{j}" for j in range(1, 10)]


@dataclass(frozen=True)
class PanelData:
    """A firm-month panel of n observations, as NumPy arrays or as pandas objects.

    Attributes
    ----------
    X : shape (n, 10)
        The design matrix: a constant and nine regressors.
    regressors : shape (n, 9)
        ``X`` without the constant.
    y : shape (n,)
        The dependent variable.
    weights : shape (n,)
        The inverse variances of the idiosyncratic errors.
    firm, month : shape (n,)
        Integer group labels.
    """

    X: Any
    regressors: Any
    y: Any
    weights: Any
    firm: Any
    month: Any

    def to_pandas(self) -> "PanelData":
        """Return the same data with each array as a DataFrame or a Series."""
        X = pd.DataFrame(self.X, columns=["const", *REGRESSOR_NAMES])
        vectors = (self.y, self.weights, self.firm, self.month)
        return PanelData(X, X[REGRESSOR_NAMES].copy(), *map(pd.Series, vectors))

    def to_frame(self) -> pd.DataFrame:
        """Return all variables in one DataFrame, with the observation's index as ``row``."""
        columns = {"y": self.y, "w": self.weights, "firm": self.firm, "month": self.month}
        return self.to_pandas().X.assign(**columns, row=np.arange(len(self.y)))


def simulate_panel(n: int, month_count: int) -> PanelData:
    """Simulate ``n`` observations, sorted by month, with a tenth of the firm-months missing."""
    rng = np.random.default_rng(n)
    firm_count = n * 10 // 9 // month_count + 1
    month, firm = np.divmod(np.sort(rng.permutation(firm_count * month_count)[:n]), firm_count)
    effects = rng.standard_normal(firm_count)[firm] + rng.standard_normal(month_count)[month]
    regressors = rng.standard_normal((n, len(REGRESSOR_NAMES))) + 0.5 * effects[:, None] + 1
    weights = rng.uniform(0.5, 2, n)
    y = regressors.sum(axis=1) + effects + rng.standard_normal(n) / np.sqrt(weights)
    return PanelData(np.column_stack([np.ones(n), regressors]), regressors, y, weights, firm, month)
