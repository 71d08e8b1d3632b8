"""Lesson 11's explorers, against one library fit per replication."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from tests.content.explorers.loading import load_explorer, parse_numbers


def render_with_arguments(key, values):
    """Return the numbers in the caption, the axes and all the arguments of one frame."""
    explorer = load_explorer(key)
    numbers = parse_numbers(explorer.render_frame(**values).caption)
    return numbers, explorer.axes, explorer.arguments | values


def fit_median_slope(x, y):
    """Solve the dual linear program, whose multipliers are the coefficients."""
    solution = optimize.linprog(y, A_eq=[np.ones(len(x)), x], b_eq=[0, 0], bounds=(-1, 1))
    # With equally spaced x, about 2% of samples have several solutions. The seeds avoid those.
    assert np.sum(abs(solution.x) < 1 - 1e-9) == 2, "the median regression is not unique"
    return solution.eqlin.marginals[1]


def create_error_distribution(wild, wild_share, sigma, **_):
    weights, scales = np.array([1 - wild_share, wild_share]), np.array([1, wild])
    scales = scales * sigma / np.sqrt(weights @ scales**2)
    return stats.Mixture([stats.Normal(sigma=scale) for scale in scales], weights=weights)


def simulate_three_slopes(errors, wild_share, months, slope, replications, seed, **_):
    """Return the OLS, median and endpoint slopes, with shape (3, replications)."""
    rng, x = np.random.default_rng(seed), np.arange(1, months + 1)
    shocks = rng.standard_normal((replications, months))
    usual, wild = errors.components
    scales = np.where(rng.random(shocks.shape) < wild_share, wild.sigma, usual.sigma)
    return np.transpose(
        [
            [np.polyfit(x, y, 1)[0], fit_median_slope(x, y), np.diff(y).mean()]
            for y in 100 + slope * x + scales * shocks
        ]
    )


def assert_outline_matches_counts(line, counts, scale, base=0):
    heights = line.get_ydata()[1:-1:2] - base
    assert heights == pytest.approx(np.trim_zeros(counts) * scale)


@pytest.mark.parametrize(
    "values",
    [
        {"wild": 3.7, "seed": 1},
        {"wild": 40.0, "seed": 2},
        {"wild_share": 0.3, "months": 25, "slope": -2, "sigma": 12, "seed": 3},
    ],
    ids=["between stops", "beyond stops", "other parameters"],
)
def test_tails_matches_one_fit_per_replication(values):
    numbers, (estimates, spread), arguments = render_with_arguments(
        "11-tails", values | {"replications": 30}
    )
    errors = create_error_distribution(**arguments)
    slopes = simulate_three_slopes(errors, **arguments)
    sds = slopes.std(axis=1)
    relative_errors = np.sqrt((stats.kurtosis(slopes, axis=1, fisher=False) - 1) / (4 * 29))
    assert numbers[:2] == pytest.approx([errors.kurtosis(), 3], abs=0.05)
    assert numbers[2:5] == pytest.approx(sds, abs=0.0005)
    assert numbers[2:5] == pytest.approx(sds, rel=0.05)
    assert numbers[5] == pytest.approx(100 * relative_errors.max(), abs=0.05)

    assert "30 replications" in estimates.get_title("left")
    assert estimates.texts[0].xy[0] == arguments["slope"]
    for base, line, sample in zip([2, 1, 0], estimates.lines, slopes, strict=True):
        counts, _ = np.histogram(sample, 100, estimates.get_xlim())
        assert counts.sum() >= 27
        assert_outline_matches_counts(line, counts, 0.8 / counts.max(), base)
    for markers, sd in zip(spread.lines[2::2], sds, strict=True):
        assert dict(markers.get_xydata())[arguments["wild"]] == pytest.approx(sd)
        assert all(spread.viewLim.contains(*point) for point in markers.get_xydata())

    x = np.arange(1, arguments["months"] + 1)
    ols_norm = np.linalg.norm(np.linalg.pinv(sm.add_constant(x))[1])
    expected_theory = [
        errors.standard_deviation() * ols_norm,
        ols_norm / (2 * errors.pdf(0)),
        np.sqrt(2 * errors.variance()) / np.ptp(x),
    ]
    theory = [np.interp(arguments["wild"], *line.get_data()) for line in spread.lines[1::2]]
    assert theory == pytest.approx(expected_theory, rel=1e-3)


@pytest.mark.parametrize(
    "values",
    [{"n": 27}, {"n": 1500}, {"slope": -3, "sigma": 4, "seed": 3}],
    ids=["between stops", "beyond stops", "other parameters"],
)
def test_large_samples_matches_statsmodels(values):
    numbers, (sample, limit), arguments = render_with_arguments(
        "11-large_samples", values | {"replications": 40}
    )
    n, slope, sigma, seed = (arguments[name] for name in ["n", "slope", "sigma", "seed"])
    rng = np.random.default_rng(seed)
    draws = np.concatenate([rng.exponential(size=(2, 40, 640)) for _ in range(3)], axis=2)
    x, y = draws[0, :, :n], slope * draws[0, :, :n] + sigma * draws[1, :, :n] - sigma
    fits = [sm.OLS(y[i], sm.add_constant(x[i])).fit(cov_type="HC3", use_t=True) for i in range(40)]
    slopes = np.array([fit.params[1] for fit in fits])
    covered = [100.0 * (low < slope < high) for low, high in (fit.conf_int()[1] for fit in fits)]
    assert numbers[:3] == pytest.approx([n, slopes.std(), sigma / n**0.5], abs=0.0005)
    assert numbers[3:] == pytest.approx([95, np.mean(covered), stats.sem(covered)], abs=0.051)

    truth, _, points, fitted = (line.get_xydata() for line in sample.lines)
    assert truth[:, 1] == pytest.approx(slope * truth[:, 0])
    assert points == pytest.approx(np.c_[x[0], y[0]])
    assert all(sample.viewLim.contains(*point) for point in points)
    assert fitted[:, 1] == pytest.approx(np.polyval(fits[0].params[::-1], fitted[:, 0]))

    density, outline = limit.lines
    assert limit.get_title("left").startswith("40 slopes")
    assert density.get_ydata() == pytest.approx(stats.norm(0, sigma).pdf(density.get_xdata()))
    counts, edges = np.histogram(n**0.5 * (slopes - slope), 40, limit.get_xlim())
    assert counts.sum() >= 38
    assert_outline_matches_counts(outline, counts, 1 / 40 / (edges[1] - edges[0]))
    assert outline.get_ydata().max() <= limit.get_ylim()[1]
