"""Generic numerical solvers that several reference solutions use."""

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.linear_model import ElasticNet
from statsmodels.stats.outliers_influence import variance_inflation_factor

from tests.content.questions.keys.designs import add_intercept


def compute_vif(X, j):
    return variance_inflation_factor(add_intercept(X), j + 1)


def fit_elastic_net(X, y, lam, alpha=1.0):
    model = ElasticNet(lam, l1_ratio=alpha, fit_intercept=False, tol=1e-13, max_iter=100_000)
    return model.fit(X, y).coef_


def sweep_coordinates(X, y, beta, lam, alpha=1.0):
    """One pass over the columns, each fitted by scikit-learn to its partial residual."""
    beta = np.array(beta, dtype=float)
    for j in range(len(beta)):
        beta[j] = 0
        beta[j] = fit_elastic_net(X[:, [j]], y - X @ beta, lam, alpha)[0]
    return beta


def fit_errors_in_variables(x, y, variance_ratio=1.0):
    """The (slope, intercept) that minimises Σ(Δx² + Δy²/variance_ratio), by direct search."""

    def compute_loss(angle):
        slope = np.tan(angle)
        gap = y - y.mean() - slope * (x - x.mean())
        shift = slope * gap / (slope**2 + variance_ratio)  # along x, to the nearest point
        return np.sum(shift**2 + (gap - slope * shift) ** 2 / variance_ratio)

    start = min(np.linspace(-1.55, 1.55, 63), key=compute_loss)
    slope = np.tan(minimize_scalar(compute_loss, (start - 0.05, start, start + 0.05), tol=1e-12).x)
    return slope, np.mean(y - slope * x)
