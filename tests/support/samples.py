"""Seeded data sets that each violate at most one regression assumption."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def simulate_table(kind, seed, n=500):
    """Simulate `n` daily rows of y = 0.85 x + 0.3 z + e. `kind` names the violation, or is None."""
    rng = np.random.default_rng(seed)
    x, z, e, u = rng.standard_normal((4, n))
    slope = 0.85
    if kind == "fat tails":
        x, z, e = rng.standard_t(5, (3, n))
    elif kind == "volatility clustering":
        e = e * np.exp(lfilter([0.15], [1, -0.95], u))
    elif kind == "persistent regressor":
        x = lfilter([0.7], [1, -0.7], x)
    elif kind == "collinear":
        z = 0.97 * x + np.sqrt(1 - 0.97**2) * z
    elif kind == "heteroskedasticity":
        e = e * np.sqrt(0.2 + x**2)
    elif kind == "autocorrelation":
        x, e = lfilter([1], [1, -0.65], [x, e])
    elif kind == "time-varying slope":
        slope = np.linspace(-0.5, 2.2, n)
    elif kind in ("bid-ask bounce", "stale prices"):
        e = e / 4
    y = slope * x + 0.3 * z + e
    if kind == "outlier":
        x[n // 2] = 25
    elif kind == "bid-ask bounce":
        x = x + 0.35 * np.diff(u, prepend=0)
    elif kind == "stale prices":
        delayed = (
            0.35 * u * np.sqrt(1 - 0.35**2) + 0.35**2 * x
        )  # the change in the last eighth of the day
        x = x - np.diff(delayed, prepend=0)
    return pd.DataFrame({"y": y, "x": x, "z": z}, pd.date_range("2020-01-01", periods=n))
