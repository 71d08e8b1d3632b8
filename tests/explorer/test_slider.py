"""A slider's stops, readouts and typed values."""

import numpy as np
import pytest

from linreg_core.exceptions import InputError
from linreg_core.explorer import Slider

CORRELATION = Slider("Correlation", [-0.5, 0, 0.5], limits=(-0.99, 0.99))
SHARE = Slider("Share", [0, 0.333, 0.5], readout="{:.0%}", limits=(0, 1))
DAYS = Slider("Days", [10, 20], readout="{} days", limits=(3, np.inf))
PRINT = Slider("Print", [2.0, 4.0], readout="{:g}%")


def test_stops_have_no_rounding_error():
    slider = Slider("Level", np.arange(-0.1, 0.35, 0.1), start=0.3)
    assert slider.readouts == ["−0.1", "0.0", "0.1", "0.2", "0.3"]
    assert slider.start == 4
    assert Slider("Tiny", [1e-14, 1e-13, 1e-12]).stops == [1e-14, 1e-13, 1e-12]


@pytest.mark.parametrize(
    ("args", "kwargs", "message"),
    [
        (("A", [1, 2]), {"start": 3}, r"start must be one of \[1, 2\], not 3"),
        (("A", [1]), {}, "two stops"),
        ((0, 1, 0.1), {}, "label must be text, not 0"),
        (("A", 0, 1), {}, "stops must be a list, not 0"),
        (("A", "low"), {}, "stops must be a list, not 'low'"),
        (("A", [1, np.nan]), {}, "stops must be numbers"),
        (("A", [1, 2]), {"limits": (0, 1)}, r"within limits=\(0, 1\)"),
        (("A", [1, 2]), {"limits": 3}, "limits must be two numbers, not 3"),
        (("A", [0.1, 0.2]), {"readout": "{:.0f}"}, "duplicate readouts"),
        (("A", [0.1, 0.2]), {"readout": "{rho}"}, "readout must be a format string"),
        (("A", [0.1, 0.2]), {"readout": 2}, "readout must be a format string"),
    ],
)
def test_invalid_argument_is_named(args, kwargs, message):
    with pytest.raises(InputError, match=message):
        Slider(*args, **kwargs)


@pytest.mark.parametrize(
    ("slider", "text", "value", "readout"),
    [
        (CORRELATION, " −0.975 ", -0.975, "−0.975"),
        (CORRELATION, ".5", 0.5, "0.5"),
        (SHARE, "12.5%", 0.125, "12.5%"),
        (SHARE, "0.125", 0.125, "12.5%"),
        (SHARE, "33%", 0.33, "33% exactly"),
        (DAYS, "1e3", 1000, "1000 days"),
        (PRINT, "2.5%", 2.5, "2.5%"),
    ],
)
def test_typed_value_is_parsed_and_shown_unrounded(slider, text, value, readout):
    actual = slider.parse_value(text)
    assert (actual, type(actual), slider.format_value(actual)) == (value, type(value), readout)


@pytest.mark.parametrize(
    ("slider", "text", "message"),
    [
        (CORRELATION, "1", "Correlation must be at most 0.99, not 1"),
        (CORRELATION, "0,5", "with a decimal point, not '0,5'"),
        (CORRELATION, "nan", "must be a number"),
        (SHARE, "35", "at most 100%, not 35"),
        (DAYS, "12.5", "Days must be a whole number"),
        (DAYS, "2", "at least 3 days"),
        (DAYS, "inf", "whole number"),
    ],
)
def test_invalid_typed_value_is_rejected(slider, text, message):
    with pytest.raises(InputError, match=message):
        slider.parse_value(text)
