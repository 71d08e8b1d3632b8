"""One panel of an explorer: a cached background where that is exact, and otherwise a new figure."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from linreg_core.explorer.access_tracker import AccessTracker
from linreg_core.explorer.background_cache import CachedBackground, is_cacheable
from linreg_core.explorer.pyplot_context import redirect_pyplot
from linreg_core.plots.images import capture_image

type BackgroundFunction = Callable[..., object]


def list_background_parameters(draw_background: BackgroundFunction) -> list[str]:
    """Return the names of the required parameters that follow the axes."""
    _, *parameters = inspect.signature(draw_background).parameters.values()
    variadic = inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD
    return [p.name for p in parameters if p.default is p.empty and p.kind not in variadic]


class Canvas:
    """Renders what `draw_background(ax)` and then a frame would draw on a new figure.

    Attributes
    ----------
    ax : Axes
        The axes of the current frame.
    tracker : AccessTracker
        The context in which the frame must be drawn.
    """

    ax: Any

    def __init__(self, draw_background: BackgroundFunction, number: int) -> None:
        self._draw_background, self._number = draw_background, number
        self._parameter_names = list_background_parameters(draw_background)
        self._cache: CachedBackground | None = None
        self._cache_key = ""
        self._was_additive = True  # predicts whether the next frame can use a cache

    @property
    def is_cached(self) -> bool:
        """Whether the current frame is drawn over the cached background."""
        return self._cache is not None and self._cache.ax is self.ax

    def clear_cache(self) -> None:
        """Discard the cached background."""
        self._cache = None

    def begin_frame(self, arguments: Mapping[str, Any], use_cache: bool) -> None:
        """Set `ax` to axes that hold the background for `arguments`, and nothing else."""
        __tracebackhide__ = True  # IPython omits this frame
        arguments = {name: arguments[name] for name in self._parameter_names}
        if repr(arguments) != self._cache_key:
            self._cache, self._cache_key = None, repr(arguments)
        if not (use_cache and self._cache):
            self.ax = self._create_axes(arguments)
            if use_cache and self._was_additive and is_cacheable(self.ax):
                self._cache = CachedBackground(self.ax)
        if use_cache and self._cache:
            self.ax = self._cache.ax
            self._cache.begin_frame()
        self.tracker = AccessTracker(self.ax)

    def end_frame(self, has_changed_style: bool) -> bool:
        """Return whether the frame can be rendered. If not, it needs `use_cache=False`."""
        cache = self._cache if self.is_cached else None
        self._was_additive = self.tracker.is_additive and not has_changed_style
        if cache is None:
            return True
        if self._was_additive and cache.is_unmodified():
            return cache.has_same_layout()
        self._cache, self._was_additive = None, False
        return False

    def render_image(self) -> Image.Image:
        """Render the background and the current frame."""
        if self._cache and self.is_cached:
            self._cache.draw_frame()
        else:
            self.ax.figure.canvas.draw()
        return capture_image(self.ax.figure.canvas)

    def _create_axes(self, arguments: Mapping[str, Any]) -> Axes:
        __tracebackhide__ = True
        figure = Figure()
        FigureManagerBase(FigureCanvasAgg(figure), self._number)  # pyplot requires a manager
        ax = figure.add_subplot()
        with redirect_pyplot([figure]):
            self._draw_background(ax, **arguments)
        return ax
