"""Checking that the arguments of `explore` match the function that it decorates."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any

from linreg_core.exceptions import InputError
from linreg_core.explorer.canvas import BackgroundFunction, list_background_parameters
from linreg_core.explorer.slider import Slider
from linreg_core.formatting import format_count

USAGE = 'as in @explore(background, rho=Slider("Correlation", [0, 0.5, 0.9]))'


def validate_controls(backgrounds: Sequence[object], sliders: Mapping[str, object]) -> None:
    """Raise InputError unless `explore` got background functions and Sliders, in that order."""
    for index, background in enumerate(backgrounds, 1):
        if isinstance(background, Slider):
            raise InputError(
                f"Pass Slider {background.label!r} by the name of the parameter that it sets, "
                f"{USAGE}."
            )
        if not callable(background) or not inspect.signature(background).parameters:
            raise InputError(
                f"Argument {index} of explore must be a function that takes a panel's axes, not "
                f"{background!r}. Pass the function without calling it, {USAGE}."
            )
    for name, slider in sliders.items():
        if not isinstance(slider, Slider):
            raise InputError(
                f"The argument {name} of explore must be a Slider, not {slider!r}. To fix its "
                f"value, give the parameter {name} a default in the decorated function instead."
            )
    if not backgrounds or not sliders:
        raise InputError(f"explore needs at least one background function and one Slider, {USAGE}.")


def get_initial_arguments(
    draw: Callable[..., str],
    backgrounds: Sequence[BackgroundFunction],
    sliders: Mapping[str, Slider],
) -> dict[str, Any]:
    """Return the value of each named parameter of `draw` at the initial slider position.

    Raises
    ------
    InputError
        If a parameter has no value, a slider has no parameter, or `seed` is not an integer.
    """
    signature, name = inspect.signature(draw), draw.__name__
    arguments = {key: slider.stops[slider.start] for key, slider in sliders.items()}
    try:
        axes_names = signature.bind_partial(*backgrounds).arguments.keys()
        if conflicts := axes_names & {*sliders, "seed"}:
            raise TypeError(f"{min(conflicts)} would receive a panel's axes")
        signature.bind_partial(*backgrounds, **arguments)
    except TypeError as error:
        raise InputError(
            f"{name}{signature} does not match its explore call: {error}. It must take the axes of "
            f"{format_count(len(backgrounds), 'panel')} first, and then {', '.join(sliders)}."
        ) from None
    for key, parameter in signature.parameters.items():
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        if is_variadic or key in axes_names or key in sliders:
            continue
        if key == "seed" and not (
            isinstance(parameter.default, Integral) and int(parameter.default) >= 0
        ):
            raise InputError(
                f"The parameter seed of {name} needs a default that is a non-negative integer, "
                "such as seed=0. New sample adds 1 to it."
            )
        if parameter.default is parameter.empty:
            raise InputError(
                f"The parameter {key} of {name} has no value. Give it a default, or pass "
                f"{key}=Slider(...) to explore. If it is for axes, add a background function."
            )
        arguments[key] = parameter.default
    for index, background in enumerate(backgrounds, 1):
        if missing := set(list_background_parameters(background)) - arguments.keys():
            raise InputError(
                f"Background function {index} takes {min(missing)}, which is not a parameter of "
                f"{name}."
            )
    return arguments
