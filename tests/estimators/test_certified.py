"""NIST's certified regressions and Petersen's published standard errors."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from linreg_core import add_constant, fama_macbeth, ols

REFERENCE_DIRECTORY = os.environ.get("LINREG_REFERENCE", "")
pytestmark = pytest.mark.skipif(
    not REFERENCE_DIRECTORY,
    reason="LINREG_REFERENCE is not set to the directory of NIST and Petersen files",
)
NIST_DATASETS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
NIST_DATASETS += [f"Wampler{number}" for number in range(1, 6)]


def load_reference(data_path, results_path):
    values = np.loadtxt(
        Path(REFERENCE_DIRECTORY, data_path), delimiter=",", skiprows=1, encoding="utf-8"
    )
    return values, json.loads(Path(REFERENCE_DIRECTORY, results_path).read_text(encoding="utf-8"))


def count_correct_digits(actual, certified):
    """Return NIST's log relative error of the worst entry; absolute where the answer is zero."""
    certified = np.asarray(certified)
    error = np.abs(actual - certified) / np.where(certified == 0, 1, np.abs(certified))
    return -np.log10(max(error.max(), 1e-15))


@pytest.mark.parametrize("name", NIST_DATASETS)
def test_ols_matches_nist_certified_values(name):
    values, results = load_reference(f"nist/{name}.csv", "nist/certified.json")
    y, X, certified = values[:, 0], values[:, 1:], results[name]
    X = X ** np.array(certified["powers"]) if certified["kind"] == "polynomial" else add_constant(X)
    fit = ols(X, y, "classical")
    correct_digits = {
        key: count_correct_digits(getattr(fit, key), certified[key]) for key in ("beta", "se", "r2")
    }
    print(f"\n{name}: " + ", ".join(f"{key} {value:.1f}" for key, value in correct_digits.items()))
    assert min(correct_digits.values()) >= (7 if name == "Filip" else 5.5)
    assert count_correct_digits(fit.resid_sd, certified["resid_sd"]) >= 7
    assert fit.has_intercept == certified["intercept"]
    assert fit.is_exact == (certified["resid_sd"] == 0)


@pytest.mark.parametrize("method", ["ols", "white", "firm", "year", "both", "fama_macbeth"])
def test_standard_errors_match_petersen(method):
    values, results = load_reference("petersen/petersen.csv", "petersen/published.json")
    firm, year, x, y = values.T
    X, published = add_constant(x), results["published"]
    if method == "fama_macbeth":
        year_masks = [year == t for t in np.unique(year)]
        fit = fama_macbeth([y[rows] for rows in year_masks], [X[rows] for rows in year_masks])
        assert fit.beta.round(4).tolist() == published["fama_macbeth_beta"]
    else:
        groups = {"firm": firm, "year": year, "both": (firm, year)}.get(method)
        fit = ols(X, y, {"ols": "classical", "white": "hc"}.get(method, "cluster"), groups=groups)
        assert fit.beta.round(4).tolist() == published["beta"]
        assert round(fit.r2, 4) == published["r2"]
    assert fit.se.round(4).tolist() == published[method]["se"]
    assert fit.tvalues.round(2).tolist() == published[method]["t"]
