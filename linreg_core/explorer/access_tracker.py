"""Detecting whether a drawing function does anything to a panel except add artists to it."""

from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Methods that only read the axes or append artists to them. Some have options that do more, such
# as hist(log=True), which CachedBackground detects from the artists' stale flags.
_ADDITIVE_METHODS = frozenset(
    {"plot", "scatter", "fill", "fill_between", "fill_betweenx", "hist", "bar", "text", "annotate"}
    | {"axhline", "axvline", "axline", "axhspan", "axvspan", "hlines", "vlines"}
    | {"get_xlim", "get_ylim", "get_xaxis_transform", "get_yaxis_transform"}
)


class AccessTracker:
    """A context manager that intercepts every attribute access to an Axes and to its Figure.

    It substitutes their classes, so the drawing function still receives a real Axes. The first
    access outside the allow-list sets `is_additive` to False, and ends the interception.
    """

    def __init__(self, ax: Axes) -> None:
        self._ax, self._figure, self.is_additive = ax, ax.figure, True
        vars(ax)["_access_tracker"] = vars(ax.figure)["_access_tracker"] = self

    def __enter__(self) -> None:
        if self.is_additive:
            self._set_classes(_TrackedAxes, _TrackedFigure)

    def __exit__(self, *_: object) -> None:
        self._set_classes(Axes, Figure)

    def _set_classes(self, axes_class: type, figure_class: type) -> None:
        object.__setattr__(self._ax, "__class__", axes_class)
        object.__setattr__(self._figure, "__class__", figure_class)

    def get_attribute(self, target: object, name: str) -> Any:
        """Return the attribute `name` of `target`, and record the access."""
        if target is self._ax and name == "transAxes":
            return object.__getattribute__(target, name)
        if target is self._ax and name in _ADDITIVE_METHODS:
            return partial(self._call_untracked, name)
        self.is_additive = False
        self.__exit__()
        return getattr(target, name)

    def _call_untracked(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True  # IPython omits this frame
        was_tracking = type(self._ax) is _TrackedAxes
        self.__exit__()
        try:
            return getattr(self._ax, name)(*args, **kwargs)
        finally:
            if was_tracking:
                self.__enter__()


class _Tracked:
    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        return object.__getattribute__(self, "_access_tracker").get_attribute(self, name)

    def __setattr__(self, name: str, value: object) -> None:
        self.__setattr__(name, value)  # the lookup records the access and restores the class


class _TrackedAxes(Axes, _Tracked):
    pass


class _TrackedFigure(Figure, _Tracked):
    pass
