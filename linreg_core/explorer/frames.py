"""Rendering a frame, the images and caption for one set of an explorer's arguments."""

import io
import itertools
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, redirect_stdout
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from PIL import Image

from linreg_core.exceptions import InputError
from linreg_core.explorer.canvas import BackgroundFunction, Canvas
from linreg_core.explorer.pyplot_context import redirect_pyplot
from linreg_core.explorer.signature_validation import get_initial_arguments
from linreg_core.explorer.slider import Slider, typeset_minus
from linreg_core.plots.style import use_book_style

# JupyterLab handles widget messages on a separate thread, and matplotlib is not thread-safe.
RENDER_LOCK = threading.RLock()


@dataclass(frozen=True)
class Frame:
    """An explorer's figure at one position of its sliders.

    Attributes
    ----------
    images : list of PIL.Image.Image
        One RGB image per panel.
    caption : str
        The caption, which is also the alternative text.
    printed_text : str
        What the drawing function printed.
    """

    images: list[Image.Image]
    caption: str
    printed_text: str = ""


class Explorer:
    """A figure with sliders, as created by :func:`explore`.

    Parameters
    ----------
    draw : callable
        ``draw(*axes, **values)`` adds one frame's artists to the panels and returns its caption.
    backgrounds : sequence of callable
        One function per panel, which draws the static artists on the axes that it receives.
    sliders : dict of str to Slider
        The sliders, by the name of the parameter of ``draw`` that receives the value.

    Attributes
    ----------
    name : str
        The name of ``draw``.
    arguments : dict
        The initial value of each parameter of ``draw``: its slider's start, or its default.
    seed : int or None
        The default of the parameter ``seed`` of ``draw``. None if there is no such parameter, or
        if a slider sets it.
    """

    def __init__(
        self,
        draw: Callable[..., str],
        backgrounds: Sequence[BackgroundFunction],
        sliders: dict[str, Slider],
    ) -> None:
        __tracebackhide__ = True  # IPython omits this frame
        self.arguments = get_initial_arguments(draw, backgrounds, sliders)
        self.draw, self.backgrounds, self.sliders = draw, backgrounds, sliders
        self.name = draw.__name__
        self.seed: int | None = None if "seed" in sliders else self.arguments.get("seed")
        self.canvases = [Canvas(background, n) for n, background in enumerate(backgrounds, 1)]
        use_book_style()
        self._style = _copy_style()  # a later cell may change rcParams

    @property
    def axes(self) -> list[Axes]:
        """The axes of the frame that was rendered last, one per panel."""
        return [canvas.ax for canvas in self.canvases]

    def iterate_stops(self) -> Iterator[dict[str, Any]]:
        """Iterate over every combination of slider stops.

        Returns
        -------
        iterator of dict
            The value of each slider by name, with the last slider varying fastest.
        """
        combinations = itertools.product(*(slider.stops for slider in self.sliders.values()))
        return (dict(zip(self.sliders, values, strict=True)) for values in combinations)

    def render_frame(self, /, **values: Any) -> Frame:
        """Render the figure.

        Parameters
        ----------
        **values
            Values for any parameters of ``draw``, which replace those in ``arguments``. They need
            not be slider stops.

        Returns
        -------
        Frame
            Its ``images``, one per panel, and its ``caption``.

        Raises
        ------
        InputError
            If ``draw`` returns no caption, or opens another figure.
        """
        __tracebackhide__ = True
        with RENDER_LOCK, matplotlib.rc_context():
            use_cache = [True] * len(self.canvases)
            while True:
                caption, printed_text, is_valid = self._draw_frame(
                    self.arguments | values, use_cache
                )
                if all(is_valid):
                    break
                use_cache = [a and b for a, b in zip(use_cache, is_valid, strict=True)]
            if not isinstance(caption, str) or not caption.strip():
                advice = " Use return in place of print." if printed_text else ""
                raise InputError(
                    f"{self.name} must return a caption that describes its figure, not "
                    f"{caption!r}.{advice}"
                )
            images = [canvas.render_image() for canvas in self.canvases]
        return Frame(images, typeset_minus(caption), printed_text)

    def _draw_frame(
        self, arguments: Mapping[str, Any], use_cache: Sequence[bool]
    ) -> tuple[object, str, list[bool]]:
        """Call `draw`. Return its result, its output, and whether each panel can be rendered."""
        __tracebackhide__ = True
        current = _copy_style()  # assigning a value validates it, so assign only those that differ
        matplotlib.rcParams.update({k: v for k, v in self._style.items() if current[k] != v})
        for canvas, may_use_cache in zip(self.canvases, use_cache, strict=True):
            canvas.begin_frame(arguments, may_use_cache)
        try:
            with ExitStack() as stack:
                output = stack.enter_context(redirect_stdout(io.StringIO()))
                stack.enter_context(redirect_pyplot([ax.figure for ax in self.axes]))
                for canvas in self.canvases:
                    stack.enter_context(canvas.tracker)
                caption = self.draw(*self.axes, **arguments)
        finally:  # also after an error, which may leave a background modified
            has_changed_style = _copy_style() != self._style
            is_valid = [canvas.end_frame(has_changed_style) for canvas in self.canvases]
        return caption, output.getvalue(), is_valid


def _copy_style() -> dict[Any, Any]:
    """Return rcParams without the backend, whose lookup would start one."""
    return {key: value for key, value in dict.items(matplotlib.rcParams) if key != "backend"}
