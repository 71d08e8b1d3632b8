import numpy as np
from scipy.signal import lfilter
from scipy.stats import zscore
from sklearn.linear_model import ridge_regression
from sklearn.model_selection import TimeSeriesSplit

from tests.content.questions.keys.designs import draw_normal, make_shocks
from tests.content.questions.keys.registry import register


def get_target_days(rows, horizon):
    return {day for row in rows for day in range(row, row + horizon)}


def make_targets(count, horizon):
    """Consecutive forward sums of uncorrelated returns, scaled to variance 1."""
    returns = make_shocks(count + horizon)
    return zscore([returns[row : row + horizon].sum(axis=0) for row in range(count)], axis=1)


@register("purging-count")
def enumerate_shared_days(horizon, start, gap):
    test_days = get_target_days(range(start, start + 50), horizon)
    last_row = max(row for row in range(start) if not get_target_days([row], horizon) & test_days)
    last_training, *_, first_test = make_targets(1 + gap + 1, horizon)
    return last_row, np.corrcoef(last_training, first_test)[0, 1]


@register("purging-suspect")
def simulate_remedies():
    """The cause is the one whose remedy removes the cross-validated skill on pure noise."""
    samples = []
    for seed in range(8):
        shocks = draw_normal(1260 + 20, 301, seed=seed)
        signals = lfilter([1], [1, -0.95], shocks[:1260, 1:], axis=0)
        samples.append((zscore(signals), np.convolve(shocks[:, 0], np.ones(21), "valid")))

    def has_skill(purge, selects_on_training):
        gain = 0
        for X, y in samples:
            for train, test in TimeSeriesSplit(3, test_size=200, gap=purge).split(X):
                rows = train if selects_on_training else slice(None)
                kept = X[:, np.argsort(abs(zscore(y[rows]) @ zscore(X[rows])))[-10:]]
                kept = (kept - kept[train].mean(axis=0)) / kept[train].std(axis=0)
                forecast = kept[test] @ ridge_regression(kept[train], y[train], len(train))
                gain += np.sum(y[test] ** 2 - (y[test] - forecast) ** 2)
        return gain > 0

    assert has_skill(21, selects_on_training=False)
    return {
        "should have been longer": not has_skill(126, selects_on_training=False),
        "help of the test blocks": not has_skill(21, selects_on_training=True),
    }


@register("purging-both-sides")
def enumerate_clean_rows(n, start, stop, h):
    test_days = get_target_days(range(start, stop), h)
    return [row for row in range(n) if not get_target_days([row], h) & test_days]


@register("purging-no-model")
def score_moving_average(horizon, recent):
    targets = make_targets(recent + horizon, horizon)
    forecast = targets[:recent].mean(axis=0)
    return [1 - np.sum((y - forecast) ** 2) / np.sum(y**2) for y in (targets[recent], targets[-1])]
