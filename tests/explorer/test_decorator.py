"""Each common misuse of `explore` raises an error that names the argument."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

from linreg_core.exceptions import InputError
from linreg_core.explorer import Slider, explore
from linreg_core.plots import panels

RHO = Slider("Correlation", [0, 0.5])


def draw_background(ax):
    ax.set(xlim=(0, 1), ylim=(0, 1))


@pytest.mark.parametrize(
    ("args", "kwargs", "message"),
    [
        ((draw_background, RHO), {}, "Pass Slider 'Correlation' by the name"),
        ((None,), {"rho": RHO}, "Argument 1 of explore must be a function"),
        ((lambda: None,), {"rho": RHO}, "Argument 1 of explore must be a function that takes"),
        ((draw_background,), {"rho": (0, 1, 0.1)}, r"rho of explore must be a Slider, not \(0"),
        ((draw_background,), {"rho": RHO, "seed": 3}, "give the parameter seed a default"),
        ((), {"rho": RHO}, "at least one background function"),
        ((draw_background,), {}, "and one Slider"),
    ],
)
def test_invalid_argument_of_explore_is_named(args, kwargs, message):
    with pytest.raises(InputError, match=message):
        explore(*args, **kwargs)


GENERATOR = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda ax, r=0: "A.", "unexpected keyword argument 'rho'"),
        (lambda rho: "A.", "rho would receive a panel's axes"),
        (lambda ax, rho, days: "A.", "parameter days of <lambda> has no value"),
        (lambda left, right, rho: "A.", "parameter right .* add a background function"),
        (lambda ax, rho, seed: "A.", "seed of <lambda> needs a default"),
        (lambda ax, rho, seed=None: "A.", "seed of <lambda> needs a default"),
        (lambda ax, rho, seed=GENERATOR: "A.", "seed .* non-negative integer"),
        (lambda ax, rho: None, "must return a caption .* not None.$"),
        (lambda ax, rho: print("A."), "Use return in place of print"),
        (lambda ax, rho: plt.subplots() and "A.", "must draw on the axes that it receives"),
        (lambda ax, rho: panels() and "A.", "must draw on the axes that it receives"),
    ],
)
def test_mismatched_function_is_explained(draw, message):
    with pytest.raises(InputError, match=message):
        explore(draw_background, rho=RHO)(draw)
    assert plt.get_fignums() == []


def test_unknown_parameter_of_background_is_named():
    with pytest.raises(InputError, match="Background function 1 takes days"):
        explore(lambda ax, days: None, rho=RHO)(lambda ax, rho: "A.")


def test_caption_gets_minus_signs_and_printed_text_is_kept():
    explorer = explore(draw_background, rho=RHO)(lambda ax, rho: print(rho) or f"At {-rho}.")
    frame = explorer.render_frame(rho=0.5)
    assert (frame.caption, frame.printed_text) == ("At −0.5.", "0.5\n")
