"""Every frame equals, pixel for pixel, what plain matplotlib draws on a new figure."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from linreg_core.explorer import Explorer, Slider
from linreg_core.plots import extend_limits, label
from tests.support.plain_figure import assert_matches_plain_figures

X = np.linspace(0.05, 0.95, 12)
NOISE = np.random.default_rng(0).uniform(0, 1, 60)
STORED = {}  # artists that a background keeps for the drawing function

# Calls that leave the cached background usable.
ADDITIVE_CALLS = [
    "ax.plot(X, t * X, label='new')",
    "ax.plot(X, t * X**2, 'o-', zorder=0)",
    "ax.plot([0, 1], [1, t], lw=9, zorder=6)",
    "ax.scatter(X, NOISE[:12] * t, s=200)",
    "ax.hist(NOISE * t, bins=8, weights=np.full(60, 0.08))",
    "ax.bar([0.3, 0.6], [t, 0.9], width=0.2)",
    "ax.fill_between(X, 0, t, alpha=0.6)",
    "ax.fill([0, 1, t], [0, 0, 1])",
    "ax.axhline(t), ax.axvspan(0, t, alpha=0.3)",
    "ax.vlines([t, 0.9], 0, 1)",
    "ax.text(0.4, t, 'inside', bbox={'fc': 'white'})",
    "ax.annotate('note', (t, 0.5), (0.2, 0.8), arrowprops={'arrowstyle': '->'})",
    "label(ax, 0.5, t, 'label')",
]
# Calls that may change the layout, the background or another part of the figure.
OTHER_CALLS = [
    "ax.legend()",
    "ax.legend(loc='upper left', bbox_to_anchor=(1, 1))",
    "ax.text(t + 0.4, 0.5, 'runs off the edge')",
    "ax.text(0.5, 1 + t / 5, 'above', transform=ax.transAxes)",
    "ax.plot([0, 1 + t], [0, 1], clip_on=False)",
    "ax.set_title(f'Title {t}')",
    "ax.set_aspect('equal')",
    "ax.set_xlim(0, 1 + t)",
    "ax.set_xticks([t])",
    "ax.set_yscale('symlog')",
    "ax.set_facecolor('ivory')",
    "ax.grid(True)",
    "ax.tick_params(labelsize=14)",
    "ax.spines['top'].set_visible(True)",
    "ax.xaxis.get_major_locator().set_params(nbins=2)",
    "ax.lines and ax.lines[0].set_color('pink')",
    "STORED['line'].set_ydata([t, t])",
    "ax.axison = False",
    "ax.invert_yaxis()",
    "ax.set_prop_cycle(color=['olive'])",
    "ax.twinx().plot(X, 9 * X)",
    "ax.inset_axes([0.6, 0.6, 0.3, 0.3]).plot(X)",
    "ax.errorbar(X, t * X, 0.1)",
    "ax.hist(NOISE + t, log=True)",
    "ax.bar([0.5], [t], tick_label=['bar'])",
    "ax.plot(X, X)[0].set_linewidth(9 * t)",
    "ax.figure.colorbar(ax.imshow(np.outer(X, X * t), extent=(0, 1, 0, 1)))",
    "ax.figure.suptitle('Super')",
    "ax.figure.text(t, 0.02, 'footnote')",
    "ax.figure.legend()",
    "ax.figure.set_size_inches(5, 2 + t)",
    "pd.Series(t * X, X).plot(ax=ax)",
    "extend_limits(ax, y=[3 * t])",
    "plt.title('Pyplot')",
    "plt.plot(X, 1 - t * X); plt.xlabel('x'); plt.show()",
    "plt.sca(ax); plt.ylim(-t, 1)",
    "plt.suptitle('Pyplot')",
    "plt.rcParams['xtick.major.pad'] = 20 * t; plt.rcParams['lines.linewidth'] = 5",
]
FIXED_LIMITS = "ax.set(xlim=(0, 1), ylim=(0, 1), title='Fixed', xlabel='x')"
BACKGROUNDS = [
    f"{FIXED_LIMITS}; ax.plot(X, X); ax.legend(loc='upper left')",
    f"{FIXED_LIMITS}; ax.bar([0.2], [0.5], 0.1); ax.text(0.5, 0.5, 'static'); ax.grid(True)",
    f"{FIXED_LIMITS}; ax.set_aspect('equal'); ax.legend(loc='center', frameon=True)",
    f"{FIXED_LIMITS}; ax.legend()",  # its best position depends on the frame
    f"{FIXED_LIMITS}; plt.ylabel('y'); ax.twinx()",
    "ax.set_title('Autoscaled')",
]


def create_explorer(backgrounds, calls_by_stop):
    """`calls_by_stop` maps each value of t to pairs of a panel's index and a statement."""
    scope = {"np": np, "pd": pd, "plt": plt, "label": label, "extend_limits": extend_limits}
    scope |= {"X": X, "NOISE": NOISE, "STORED": STORED}

    def create_background(source):
        def draw_background(ax):
            (lines[ax],) = ax.plot([0, 1], [0.5, 0.5], "--", label="truth")
            exec(source, scope | {"ax": ax})

        return draw_background

    def draw(*axes, t):
        for index, source in calls_by_stop[t]:
            STORED["line"] = lines[axes[index]]
            exec(source, scope | {"ax": axes[index], "t": t})
        return "A caption."

    lines = {}
    sliders = {"t": Slider("t", calls_by_stop)}
    return Explorer(draw, [create_background(source) for source in backgrounds], sliders)


@pytest.mark.parametrize("call", ADDITIVE_CALLS)
def test_additive_call_uses_cache_and_matches_plain_figure(call):
    explorer = create_explorer(BACKGROUNDS[:1], {0.3: [(0, call)], 0.7: [(0, call)]})
    explorer.render_frame(t=0.3)
    assert_matches_plain_figures(explorer, t=0.7)
    assert explorer.canvases[0].is_cached


@pytest.mark.parametrize("call", OTHER_CALLS)
def test_other_call_matches_plain_figure_and_leaves_no_trace(call):
    line = (0, ADDITIVE_CALLS[0])
    explorer = create_explorer(BACKGROUNDS[:1], {0.3: [line], 0.7: [line, (0, call)]})
    first_frame = explorer.render_frame(t=0.3)
    assert_matches_plain_figures(explorer, t=0.7)
    assert explorer.render_frame(t=0.3) == first_frame
    assert plt.get_fignums() == []


@pytest.mark.filterwarnings("ignore::UserWarning")  # matplotlib's, about some combinations
@pytest.mark.parametrize(
    "seed", [*range(6), *(pytest.param(s, marks=pytest.mark.exhaustive) for s in range(6, 120))]
)
def test_random_sequence_of_calls_matches_plain_figures(seed):
    rng = np.random.default_rng(seed)
    panel_count = rng.integers(1, 3)

    def draw_calls():
        pools = [OTHER_CALLS if rng.random() < 0.2 else ADDITIVE_CALLS for _ in range(4)]
        return [(rng.integers(panel_count), str(rng.choice(pool))) for pool in pools]

    backgrounds = rng.choice(BACKGROUNDS, panel_count, p=[0.3, 0.25, 0.25, 0.1, 0.05, 0.05])
    explorer = create_explorer(backgrounds, {t: draw_calls() for t in (0.2, 0.5, 0.9)})
    for t in rng.choice([0.2, 0.5, 0.9], 4):
        assert_matches_plain_figures(explorer, t=float(t))


def test_background_is_redrawn_for_the_arguments_that_it_names():
    def draw_background(ax, days):
        ax.set(xlim=(0, days), ylim=(0, 1), title=f"{days} days")

    def draw(ax, level, days=10):
        ax.axhline(level)
        return "A caption."

    explorer = Explorer(draw, [draw_background], {"level": Slider("Level", [0.2, 0.4])})
    assert explorer.render_frame(days=60) != explorer.render_frame()
    assert_matches_plain_figures(explorer, days=60)


def test_failed_frame_leaves_no_trace():
    calls = {0.3: [(0, "ax.plot(X, X)")], 0.7: [(0, "ax.plot(X); ax.set_title('New'); 1 / 0")]}
    explorer = create_explorer(BACKGROUNDS[:1], calls)
    first_frame = explorer.render_frame()
    with pytest.raises(ZeroDivisionError):
        explorer.render_frame(t=0.7)
    assert explorer.render_frame() == first_frame


def test_later_change_of_style_does_not_affect_frames():
    calls = {0.3: [(0, "ax.plot(X, X)")], 0.7: []}
    explorer = create_explorer(BACKGROUNDS[:1], calls)
    first_frame = explorer.render_frame()
    with plt.rc_context({"lines.linewidth": 9}):
        assert explorer.render_frame() == first_frame
        assert plt.rcParams["lines.linewidth"] == 9


@pytest.mark.parametrize("scale", ["linear", "log"])
def test_extend_limits_widens_only_the_side_that_needs_it(scale):
    ax = plt.Figure().add_subplot(xscale=scale, xlim=(1, 10), ylim=(5, 0), xticks=[1, 10])
    extend_limits(ax, x=[2, 400, np.nan], y=-3)
    assert ax.get_xlim()[0] == pytest.approx(1) and 400 < ax.get_xlim()[1] < 600
    assert ax.get_ylim() == pytest.approx((5, -3.4))
    assert ax.get_xticks().max() >= 400


def test_extend_limits_keeps_a_format_and_replaces_fixed_labels():
    ax = plt.Figure().add_subplot(xlim=(0, 0.5), yscale="log", ylim=(1, 10))
    ax.xaxis.set_major_formatter("{x:.0%}")
    ax.set_yticks([1, 10], ["1", "10"])
    extend_limits(ax, x=0.9, y=500)
    assert "80%" in [text.get_text() for text in ax.get_xticklabels()]
    assert "100" in [text.get_text() for text in ax.get_yticklabels()]
