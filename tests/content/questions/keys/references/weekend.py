from functools import cache

import numpy as np
from scipy.stats import linregress
from statsmodels.tsa.stattools import acf

from linreg_core.worlds import hedge_world
from tests.content.questions.keys.designs import (
    compute_attenuation,
    draw_normal,
    fit_ols,
    make_prices,
    make_shocks,
)
from tests.content.questions.keys.registry import register
from tests.content.questions.keys.solvers import fit_errors_in_variables


def aggregate_changes(changes, horizon):
    """Changes in the price level between every `horizon`-th day, along the last axis."""
    prices = np.cumulative_sum(changes, axis=-1, include_initial=True)
    return np.diff(prices[..., ::horizon])


def fit_slope(x, y, horizon=1):
    return linregress(aggregate_changes(x, horizon), aggregate_changes(y, horizon), axis=-1).slope


def compute_autocorrelation(x):
    """The key divides the first autocovariance by n - 1. Marking accepts the other conventions."""
    return acf(x, nlags=1, adjusted=True, fft=False)[1]


def estimate_attenuation(x):
    return 1 + 2 * compute_autocorrelation(x)


@cache
def replicate_estimates(**parameters):
    """Each estimator on the 2,000 samples of the story."""
    worlds = [hedge_world(seed, **parameters) for seed in range(30000, 32000)]
    x, y, true_x = np.swapaxes([(w.recorded, w.bond, w.future) for w in worlds], 0, 1)
    daily = fit_slope(x, y)
    return {
        "daily": daily,
        "weekly": fit_slope(x, y, 5),
        "monthly": fit_slope(x, y, 21),
        "roll": daily / [estimate_attenuation(sample) for sample in x],
        "true prices": fit_slope(true_x, y),
    }


@register("weekend-01")
def fit_daily_ratio(x, y):
    return fit_slope(x, y)


@register("weekend-02")
def predict_daily_ratio(future_sd, level_error, duration_ratio):
    true_change, recorded = np.diff(make_prices(future_sd, level_error, 1), axis=1)[:, 0]
    ratio = fit_slope(recorded, duration_ratio * true_change)
    return ratio / duration_ratio, ratio


@register("weekend-03")
def summarise_daily_ratios(history):
    ratios = replicate_estimates(**history.keywords)["daily"]
    return ratios.mean(), ratios.std()


@register("weekend-04")
def quadruple_sample(history, duration_ratio):
    short = replicate_estimates(**history.keywords)["daily"]
    worlds = [history(seed, days=2000) for seed in range(300)]
    long = fit_slope([w.recorded for w in worlds], [w.bond for w in worlds])
    bias_ratio = (long.mean() - duration_ratio) / (short.mean() - duration_ratio)
    has_half_sd = abs(long.std() / short.std() - 0.5) < 0.08
    return {
        "both halve": has_half_sd and abs(bias_ratio - 0.5) < 0.05,
        "its bias would stay": has_half_sd and abs(bias_ratio - 1) < 0.05,
        "a quarter": abs(bias_ratio - 0.25) < 0.05,
    }


@register("weekend-05")
def compute_hedged_risks(x, y, true_x, duration_ratio):
    return [np.std(y - ratio * true_x) for ratio in (fit_slope(x, y), duration_ratio)]


@register("weekend-06")
def estimate_autocorrelation(x):
    return compute_autocorrelation(x), estimate_attenuation(x)


@register("weekend-07")
def correct_daily_ratio(x, y, true_x):
    ratio = fit_slope(x, y) / estimate_attenuation(x)
    return ratio, np.std(y - ratio * true_x)


@register("weekend-08")
def fit_weekly_ratio(x, y, future_sd, level_error):
    return compute_attenuation(future_sd, level_error, 5), fit_slope(x, y, 5)


@register("weekend-09")
def summarise_corrections(history):
    estimates = replicate_estimates(**history.keywords)
    roll, weekly = estimates["roll"], estimates["weekly"]
    return roll.mean(), roll.std(), weekly.mean(), weekly.std()


@register("weekend-10")
def fit_total_least_squares(x, y, future_sd, level_error, bond_noise):
    true_change, recorded = np.diff(make_prices(future_sd, level_error, 1), axis=1)[:, 0]
    return fit_errors_in_variables(x, y)[0], np.var(recorded - true_change) / bond_noise**2


@register("weekend-11")
def halve_level_error(future_sd, level_error):
    return compute_attenuation(future_sd, level_error / 2, 1)


@register("weekend-12")
def remove_level_error(history, duration_ratio):
    estimates = replicate_estimates(**history.keywords)
    ratios = estimates["true prices"]
    bias_t = (ratios.mean() - duration_ratio) / ratios.std() * np.sqrt(len(ratios))
    return {
        "still too low": bias_t < -4,
        "exactly": np.allclose(ratios, duration_ratio),
        "too high": bias_t > 4,
        "on average": abs(bias_t) < 4 and ratios.std() < estimates["daily"].std(),
    }


@register("weekend-13")
def summarise_monthly_ratios(history, future_sd, level_error, duration_ratio):
    errors = replicate_estimates(**history.keywords)["monthly"] - duration_ratio
    return compute_attenuation(future_sd, level_error, 21), np.sqrt(np.mean(errors**2))


@register("weekend-14")
def aggregate_collinear_factors():
    first, second = make_shocks(2, n=5000, rho=0.97)
    daily = np.array([first + second + draw_normal(5000, seed=1), first, second])
    weekly = aggregate_changes(daily, 5)
    daily_fit, weekly_fit = fit_ols(*daily), fit_ols(*weekly)
    is_as_correlated = abs(np.corrcoef(weekly[1:])[0, 1] - 0.97) < 0.01
    return {
        "as correlated as before": is_as_correlated and weekly_fit.bse[1] > 2 * daily_fit.bse[1],
        "more precise": weekly_fit.bse[1] < daily_fit.bse[1],
        "towards zero": daily_fit.params[1] < 1 - 4 * daily_fit.bse[1],
        "Roll's factor": abs(estimate_attenuation(first) - 1) > 0.1,
    }


@register("weekend-17")
def compare_data_requests(future_sd, level_error, duration_ratio, bond_noise):
    """Which request makes the slope consistent, in a 6.5-hour trading day."""
    early, late, previous_late, error, previous_error, noise, second_noise = make_shocks(7)
    hourly_sd = future_sd / np.sqrt(6.5)
    early = hourly_sd * np.sqrt(4.5) * early
    late, previous_late = hourly_sd * np.sqrt(2) * np.array([late, previous_late])
    true_change, bounce = early + late, level_error * (error - previous_error)
    bond, five_minutes = (
        duration_ratio * true_change + bond_noise * noise,
        true_change / np.sqrt(78),
    )
    samples = {
        "five minutes": (five_minutes + bounce, duration_ratio * five_minutes),
        "two hours before": (previous_late + early, bond),
        "at the moment": (true_change, bond),
        "second source": (true_change + bounce, bond + bond_noise * (second_noise - noise) / 2),
    }
    return {name: np.isclose(fit_slope(x, y), duration_ratio) for name, (x, y) in samples.items()}


@register("weekend-18")
def compare_best_slopes(future_sd, level_error, duration_ratio):
    """For which task the loss-minimising slope is the daily regression's."""
    true_prices, recorded = make_prices(future_sd, level_error, 63)
    true_change, recorded_change = true_prices[1] - true_prices[0], recorded[1] - recorded[0]
    bond, bond_quarter = duration_ratio * (true_prices[[1, -1]] - true_prices[0])
    best_slopes = {
        "missing bond mark": fit_slope(recorded_change, bond),
        "stress test": fit_slope(true_change, bond),
        "a quarter": fit_slope(recorded[-1] - recorded[0], bond_quarter),
        "duration model": duration_ratio,
    }
    daily = duration_ratio * compute_attenuation(future_sd, level_error, 1)
    return {task: np.isclose(slope, daily) for task, slope in best_slopes.items()}
