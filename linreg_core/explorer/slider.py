"""The definition of a slider: its label, its discrete values and their formatting."""

import math
import re
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from linreg_core.exceptions import InputError

_USAGE = 'as in Slider("Days", [10, 20, 50], start=20)'
_NEGATIVE_SIGN = re.compile(r"(?<![\w)])-(?=\d)")
_NEGATIVE_ZERO_SIGN = re.compile(r"(?<![\w)])-(?=0(\.0+)?(?!\.?\d))")


class Slider:
    """A slider over discrete values, called stops, for :func:`explore`.

    Parameters
    ----------
    label : str
        The text beside the slider.
    stops : iterable of numbers or of str
        At least two values. Floats are rounded to 12 significant digits.
    start : number or str, optional
        The initial value, which must be one of ``stops``. By default the first.
    readout : str, optional
        A format string for the displayed value, such as ``"{:.0%}"`` or ``"{} days"``. By default
        numbers have the fewest decimals that show every stop exactly, or three significant digits
        if that takes more than three decimals.
    limits : (float, float), optional
        The least and greatest value that can be typed into the box beside a numeric slider. By
        default any finite number can. If every stop is an ``int``, a typed value must be one too.

    Attributes
    ----------
    label : str
        The text beside the slider.
    stops : list
        The values, as built-in Python types.
    start : int
        The index in ``stops`` of the initial value.
    readouts : list of str
        The displayed text of each stop.

    Raises
    ------
    InputError
        If an argument is invalid: there are fewer than two stops, ``start`` is not a stop, or two
        readouts are equal, for example.
    """

    def __init__(
        self,
        label: str,
        stops: Iterable[Any],
        start: Any = None,
        readout: str | None = None,
        *,
        limits: tuple[float, float] = (-math.inf, math.inf),
    ) -> None:
        if not isinstance(label, str):
            raise InputError(f"Slider: label must be text, not {label!r}, {_USAGE}.")
        if isinstance(stops, str) or not np.iterable(stops):
            raise InputError(f"Slider {label!r}: stops must be a list, not {stops!r}, {_USAGE}.")
        self.label, self.limits = label, limits
        self.stops = [_normalize_stop(stop) for stop in stops]
        self.is_numeric = all(type(stop) in (int, float) for stop in self.stops)
        if len(self.stops) < 2:
            raise InputError(f"Slider {label!r} needs at least two stops, not {self.stops}.")
        if start is not None and (
            isinstance(start, np.ndarray) or _normalize_stop(start) not in self.stops
        ):
            raise InputError(f"Slider {label!r}: start must be one of {self.stops}, not {start!r}.")
        if np.shape(limits) != (2,) or not all(isinstance(limit, Real) for limit in limits):
            raise InputError(f"Slider {label!r}: limits must be two numbers, not {limits!r}.")
        if self.is_numeric and not all(limits[0] <= stop <= limits[1] for stop in self.stops):
            raise InputError(f"Slider {label!r}: stops must be numbers within limits={limits}.")
        self.start = 0 if start is None else self.stops.index(_normalize_stop(start))
        self._template = readout or _infer_readout_format(self.stops)
        try:
            self.readouts = [self._format_stop(stop) for stop in self.stops]
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"Slider {label!r}: readout must be a format string for its stops, such as "
                f'"{{:.2f}}", not {readout!r} ({error}).'
            ) from None
        if len(set(self.readouts)) < len(self.stops):
            raise InputError(
                f"Slider {label!r} has duplicate readouts: {self.readouts}. Remove the duplicate "
                "stops, or pass a readout with more digits."
            )

    def parse_value(self, text: str) -> float:
        """Parse a number that was typed beside the slider.

        Parameters
        ----------
        text : str
            A number, which may end in a percent sign. If the readouts show fractions as
            percentages, both ``"0.35"`` and ``"35%"`` mean 0.35.

        Returns
        -------
        int or float
            An ``int`` if every stop is one.

        Raises
        ------
        InputError
            If ``text`` is not such a number, or is outside ``limits``.
        """
        number = text.strip().replace("−", "-")
        is_fraction = number.endswith("%") and "%}" in self._template
        try:
            value = float(number.removesuffix("%") if "%" in self._template else number)
        except ValueError:
            value = math.nan
        value = _normalize_stop(value / 100 if is_fraction else value)
        is_integral = all(type(stop) is int for stop in self.stops)
        if not math.isfinite(value) or (is_integral and not value.is_integer()):
            kind = "a whole number" if is_integral else "a number, with a decimal point"
            raise InputError(f"{self.label} must be {kind}, not {text!r}.")
        low, high = self.limits
        if not low <= value <= high:
            bound, side = (low, "least") if value < low else (high, "most")
            raise InputError(
                f"{self.label} must be at {side} {self.format_value(bound)}, not {text}."
            )
        return int(value) if is_integral else value

    def format_value(self, value: Any) -> str:
        """Format a value for display.

        Parameters
        ----------
        value : number or str
            A stop, or a result of :meth:`parse_value`.

        Returns
        -------
        str
            A stop's readout. Any other value has the readouts' unit, and is not rounded.
        """
        if value in self.stops:
            return self.readouts[self.stops.index(value)]
        number = f"{100 * value:.12g}%" if "%}" in self._template else f"{value:.12g}"
        text = typeset_minus(re.sub(r"\{.*?\}", number, self._template))
        return f"{text} exactly" if text in self.readouts else text  # a readout may be rounded

    def _format_stop(self, stop: Any) -> str:
        text = self._template.format(stop)
        return text if isinstance(stop, str) else typeset_minus(text)


def typeset_minus(text: str) -> str:
    """Replace the hyphen of each negative number with a minus sign, and remove it from a zero."""
    return _NEGATIVE_SIGN.sub("−", _NEGATIVE_ZERO_SIGN.sub("", text))


def _normalize_stop(stop: Any) -> Any:
    """Convert `stop` to a built-in type, without the rounding error of arange and linspace."""
    stop = stop.item() if isinstance(stop, np.generic) else stop
    if not isinstance(stop, float):
        return stop
    return 0.0 if abs(stop) < 1e-15 else float(f"{stop:.12g}")


def _infer_readout_format(stops: list[Any]) -> str:
    if not all(isinstance(stop, int | float) for stop in stops):
        return "{}"
    for decimals in range(4):
        if all(round(stop, decimals) == stop for stop in stops):
            return f"{{:.{decimals}f}}"
    return "{:.3g}"
