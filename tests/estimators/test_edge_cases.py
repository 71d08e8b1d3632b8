"""Edge cases from the bug reports of other regression libraries."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import linreg_core as lr
from linreg_core.exceptions import EstimationError, InputError
from tests.estimators.data import get_cov_options, make_dummies, make_panel

y = np.array([2.0, 5, 3, 9, 4, 8, 11, 10, 15, 13, 12, 20])
x = np.array([1.0, 3, 2, 5, 4, 7, 6, 9, 8, 12, 10, 11])
X = lr.add_constant(x)
firm, time = np.divmod(np.arange(12), 3)


def assert_close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-9)


def test_vif_is_centered_with_or_without_constant():
    Z = np.column_stack([x, [4, 1, 5, 2, 6, 3, 1, 6, 2, 5, 3, 4]]) + 100
    for design in Z, lr.add_constant(Z), np.insert(Z, 1, 0.1, axis=1):
        assert_close(lr.vif(design), [1.01645004062] * 2)


def test_missing_value_is_rejected_not_dropped():
    with pytest.raises(InputError, match=r"^y has missing .* row 4\b"):
        lr.ols(X, [*y[:4], None, *y[5:]], "cluster", groups=firm)
    kept = np.arange(12) != 4
    fit = lr.ols(X[kept], y[kept], "cluster", groups=firm[kept])
    assert_close(
        [fit.beta, fit.se], [[1.44726301736, 1.24432576769], [0.920447876523, 0.093498777626]]
    )


NUMBERS = np.array([10, -5, 7, 42, -5, 7, 42, 10, 10, 42, 7, -5])
LETTERS = list("cabdabdccdba")
DATES = pd.Timestamp("2020-01-01") + pd.to_timedelta(NUMBERS, "D")


@pytest.mark.parametrize(
    "groups",
    [
        *(NUMBERS, NUMBERS[:, None], NUMBERS * 10**17, NUMBERS / 100, tuple(NUMBERS)),
        *((NUMBERS * 5 - 100).astype(np.int8), NUMBERS.astype(np.uint64), DATES, DATES.to_numpy()),
        *(LETTERS, tuple(LETTERS), np.array(LETTERS), pd.Series(LETTERS), pd.DataFrame(LETTERS)),
        *(pd.Categorical(LETTERS, list("zdcba")), pd.Series(NUMBERS, dtype="Int64")),
        [{"a": 1, "b": "2"}.get(letter, letter) for letter in LETTERS],
    ],
)
def test_clusters_do_not_depend_on_label_type(groups):
    fit = lr.ols(X, y, "cluster", groups=groups)
    assert_close(fit.se, [1.74214125556, 0.297307909216])
    assert fit.df == 3


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int64, np.uint64])
def test_integer_labels_do_not_overflow_at_dtype_limits(dtype):
    panel = make_panel()
    expected = lr.ols(panel.X, panel.y, "cluster", groups=panel.firm).se
    steps = panel.firm.astype(dtype) * dtype(4)
    for groups in dtype(np.iinfo(dtype).min) + steps + steps, dtype(np.iinfo(dtype).max) - steps:
        assert_close(lr.ols(panel.X, panel.y, "cluster", groups=groups).se, expected)


def test_one_cluster_is_rejected_and_singleton_clusters_equal_hc():
    with pytest.raises(InputError, match="only one cluster"):
        lr.ols(X, y, "cluster", groups=np.zeros(12))
    assert_close(lr.ols(X, y, "cluster", groups=np.arange(12)).se, [1.11775036456, 0.241164166759])


def test_separately_fitted_clusters_are_rejected():
    with pytest.raises(EstimationError, match="Too few clusters"):
        lr.ols(lr.add_constant(firm < 2), y, "cluster", groups=firm < 2)


def test_negative_two_way_variance_is_clipped_with_warning():
    with pytest.warns(lr.NegativeVarianceWarning):
        fit = lr.ols(X, [5, 4, 9, 1, 9, 0, 6, 5, 8, 2, 9, 6], "cluster", groups=(firm, time))
    assert_close(fit.se, [0.0204560137119, 0.130936276225])
    with pytest.raises(EstimationError, match="not positive definite"):
        fit.wald(np.eye(2))


@pytest.mark.parametrize("units", [1, 1e-9, 1e12])
def test_dummy_trap_error_names_columns(units):
    frame = lr.add_constant(pd.DataFrame({"x": x * units, "d1": firm < 2, "d2": firm >= 2}))
    with pytest.raises(lr.DependentColumnsError, match="columns const, d1, d2,"):
        lr.ols(frame, y, "classical")
    beta = lr.ols(frame.drop(columns="d2"), y, "classical").beta
    assert_close(beta, [5.03333333333, 0.907142857143 / units, -3.19285714286])


@pytest.mark.parametrize(
    "convert_dates",
    [pd.DatetimeIndex, pd.DatetimeIndex.to_period, lambda t: t.date, lambda t: t.astype(str)],
)
def test_hac_requires_sorted_dates(convert_dates):
    dates = convert_dates(pd.date_range("2020-01-01", periods=12))[
        [0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11]
    ]
    series = pd.Series([1, 5, 5, 1, 2, 3, 7, 0, 4, 2, 6, 1], dates)
    with pytest.raises(InputError, match="dates are out of order: row 2"):
        lr.ols(np.ones(12), series, "hac", lags=2)
    assert_close(lr.ols(np.ones(12), series.sort_index(), "hac", lags=2).se, 0.97639795892)
    assert_close(lr.ols(np.ones(12), series, "hc").beta, series.mean())  # order matters only to hac


def test_column_vector_response_does_not_broadcast():
    fit = lr.ols(X, y[:, None], "classical")
    assert_close(
        [fit.beta, fit.se], [[0.969696969697, 1.28671328671], [1.69571007196, 0.230401628526]]
    )
    assert fit.resid.shape == (12,)
    assert_close(fit.resid @ fit.resid, 75.9114219114)


def test_unit_leverage_is_rejected_where_statistic_is_undefined():
    design = np.column_stack([X, np.arange(12) == 11])
    for call in (
        lambda: lr.ols(design, y, "hc2"),
        lambda: lr.wls(design, y, x, "hc3"),
        lambda: lr.fixed_effects(x, y, np.arange(12) == 11, "hc3"),
        lambda: lr.cooks_distance(lr.ols(design, y, "hc")),
        lambda: lr.ols(design, y, "jackknife", groups=np.arange(12)),
    ):
        with pytest.raises(EstimationError, match=r"row 11\b"):
            call()
    assert_close(lr.ols(X[:11], y[:11], "hc3").se, [1.03111009227, 0.188625039681])


def test_intercept_is_not_penalized():
    assert_close(lr.elastic_net(X, y + 100, 1), [101.515151515, 1.2027972028])
    reordered = np.column_stack([x, np.full(12, 0.1)])  # any constant value, at any column index
    for fit in lr.ridge, lr.elastic_net, lr.adaptive_lasso:
        assert_close(fit(reordered, y + 100, 1), (fit(X, y, 1)[::-1] + [0, 100]) * [1, 10])


def test_fama_macbeth_error_explains_factor_returns_as_regressors():
    design = np.column_stack([X, np.array([0.5, -1, 2])[time]])
    with pytest.raises(lr.DependentColumnsError, match="period 0.*betas.*not factor returns"):
        lr.fama_macbeth([y[time == t] for t in range(3)], [design[time == t] for t in range(3)])


def test_blocked_folds_purge_both_sides():
    training_sets = [train.tolist() for train, _ in lr.blocked_folds(12, 3, purge=2)]
    assert training_sets == [[6, 7, 8, 9, 10, 11], [0, 1, 10, 11], [0, 1, 2, 3, 4, 5]]


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64, np.float32])
def test_narrow_or_large_integers_do_not_overflow(dtype):
    scale = 100 if dtype is np.float32 else np.iinfo(dtype).max // 20
    a, b = (x.astype(dtype) * dtype(scale), y.astype(dtype) * dtype(scale))
    for estimate in (
        lambda a, b: lr.ols(a, b, "hc").se,
        lambda a, b: lr.wls(a, b, b, "hc").se,
        lambda a, b: lr.vif(np.column_stack([a, b])),
        lambda a, b: lr.ridge(a, b, 1),
        lambda a, b: lr.elastic_net(a, b, 1),
        lambda a, b: lr.tls(a, b).slope,
        lambda a, b: lr.two_scale_slope(a, b, 2),
    ):
        assert_close(estimate(a, b), estimate(a.astype(float), b.astype(float)))


@pytest.mark.parametrize("cov", ["classical", "hc3", "hac", "cluster", "jackknife"])
def test_large_regressor_offset_preserves_slopes_and_standard_errors(cov):
    """With a timestamp and a constant as columns, the normal equations would lose every digit."""
    panel = make_panel(firms=600)  # enough rows for several blocks
    unshifted = lr.ols(panel.X, panel.y, cov, **get_cov_options(cov, panel))
    shifted = lr.ols(panel.X + [0, 1.7e9, 0, 0], panel.y, cov, **get_cov_options(cov, panel))
    assert_allclose(shifted.se[1:], unshifted.se[1:], rtol=1e-5)
    assert_allclose(shifted.beta[1:], unshifted.beta[1:], atol=1e-5)


def test_white_test_df_excludes_redundant_terms():
    panel = make_panel()
    design = np.column_stack([panel.X[:, :2], make_dummies(panel.month % 3)[:, 1:]])
    # x and its square, two dummies, and each dummy times x.
    assert lr.white_test(lr.ols(design, panel.y, "hc")).df == 6
    assert lr.white_test(lr.ols(np.vander(panel.Z[:, 0], 3), panel.y, "hc")).df == 4


def test_exact_fit_is_reported_without_nan():
    for response in 3 + 2 * x, np.zeros(12), np.full(12, 0.1):
        fit = lr.ols(X, response, "hc")
        assert "exact" in str(fit)
        assert not np.isnan([fit.tvalues, fit.pvalues]).any()
        for diagnostic in lr.white_test, lr.cooks_distance:
            with pytest.raises(EstimationError, match="exact"):
                diagnostic(fit)
    with pytest.raises(EstimationError, match="y does not vary"):
        _ = fit.r2
