"""An explorer in JupyterLab: ipywidgets sliders and buttons above the images and their caption."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets
from IPython.core.getipython import get_ipython

from linreg_core.explorer.frame_cache import (
    FrameCache,
    SliderValues,
    call_between_cells,
    call_later,
)
from linreg_core.explorer.frames import RENDER_LOCK, Explorer, Frame
from linreg_core.explorer.slider_widget import SliderWidget, close_widget_tree
from linreg_core.explorer.user_code import collect_globals, format_user_error

# Seconds before prefetching: enough to detect that no further cell is running, and enough for the
# response to a slider move to be sent. The interval lets the kernel handle pending messages.
PREFETCH_DELAY_AFTER_OPEN, PREFETCH_DELAY_AFTER_MOVE, PREFETCH_INTERVAL = 0.5, 0.03, 0.002
MAX_PREFETCHED_FRAMES = 200  # of about 100 kB each

_OPEN_WIDGETS: dict[tuple[str | None, str], "ExplorerWidget"] = {}  # by cell ID and explorer name


def open_widget(explorer: Explorer, first_frame: Frame) -> "ExplorerWidget":
    """Create the widget, and close the one from the previous execution of the same cell."""
    shell: Any = get_ipython()
    _register_cell_hooks(shell)
    key = shell.get_parent().get("metadata", {}).get("cellId"), explorer.name
    if key in _OPEN_WIDGETS:
        _OPEN_WIDGETS.pop(key).close()
    _OPEN_WIDGETS[key] = ExplorerWidget(explorer, first_frame)
    return _OPEN_WIDGETS[key]


@cache
def _register_cell_hooks(shell: Any) -> None:
    """Render nothing while a cell runs, because both would share pyplot, rcParams and stdout."""

    def finish_cell(_: object) -> None:
        try:
            for widget in _OPEN_WIDGETS.values():
                widget.refresh_if_globals_changed()
        finally:
            with suppress(RuntimeError):  # the cell that registered the hooks holds no lock
                RENDER_LOCK.release()

    shell.events.register("pre_run_cell", lambda _: RENDER_LOCK.acquire())
    shell.events.register("post_run_cell", finish_cell)


class FrameView(anywidget.AnyWidget):
    """Displays a prefetched frame, or `current`: the kernel's response to the last slider move."""

    _esm = Path(__file__).with_name("frame_view.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("frame_view.css").read_text(encoding="utf-8")
    slider_ids = traitlets.List(traitlets.Unicode()).tag(sync=True)
    text_box_ids = traitlets.List(traitlets.Unicode()).tag(sync=True)
    current = traitlets.Dict().tag(sync=True)
    input_error = traitlets.Unicode().tag(sync=True)  # why a typed value was rejected


class ExplorerWidget:
    """The controller of an explorer's widgets. `box` is the root widget, to be displayed."""

    def __init__(self, explorer: Explorer, first_frame: Frame) -> None:
        self._explorer, self._cache = explorer, FrameCache(explorer)
        self._globals = collect_globals([explorer.draw, *explorer.backgrounds])
        self._prefetch_queue: Iterator[SliderValues] | None = None
        label_width = max(len(slider.label) for slider in explorer.sliders.values())
        self.sliders = [
            SliderWidget(slider, label_width, self._request_frame)
            for slider in explorer.sliders.values()
        ]
        self._cache.add_frame(self._get_values(), first_frame)
        self.view = FrameView(
            slider_ids=[slider.track.model_id for slider in self.sliders],
            text_box_ids=[box.model_id for slider in self.sliders for box in slider.text_boxes],
            current=self._cache.get_message(self._get_values()),
        )
        actions = {"Reset": self.reset}
        if explorer.seed is not None:
            actions["New sample"] = self.resample
        buttons = [widgets.Button(description=text, layout={"width": "8em"}) for text in actions]
        for button in buttons:
            button.on_click(lambda clicked: actions[clicked.description]())
        rows = [*(slider.row for slider in self.sliders), widgets.HBox(buttons)]
        controls = widgets.Box(rows, layout={"flex_flow": "row wrap"})
        self.box = widgets.VBox([controls, self.view], layout={"max_width": "860px"})
        self._start_prefetch(PREFETCH_DELAY_AFTER_OPEN)

    def resample(self) -> None:
        """Display the next sample, at the current slider position."""
        self._select_sample(self._cache.sample + 1)

    def reset(self) -> None:
        """Render the book's sample again, at the initial slider position."""
        for name, slider in zip(self._explorer.sliders, self.sliders, strict=True):
            slider.set_value(self._explorer.arguments[name])
        self._select_sample(0)

    def refresh_if_globals_changed(self) -> None:
        """Discard cached results and images if a cell rebound a global that the explorer reads."""
        previous = self._globals
        self._globals = collect_globals([self._explorer.draw, *self._explorer.backgrounds])
        if {n: id(v) for n, v in previous.items()} != {n: id(v) for n, v in self._globals.items()}:
            for value in self._globals.values():
                if hasattr(value, "__wrapped__") and hasattr(value, "cache_clear"):  # lru_cache
                    value.cache_clear()
            for canvas in self._explorer.canvases:
                canvas.clear_cache()
            self._select_sample(self._cache.sample)

    def close(self) -> None:
        """Stop prefetching, and close every widget."""
        self._prefetch_queue = None
        close_widget_tree(self.box)

    def _get_values(self) -> SliderValues:
        return tuple(slider.value for slider in self.sliders)

    def _select_sample(self, sample: int) -> None:
        # A new generation invalidates the browser's cache too.
        self._cache = FrameCache(self._explorer, self._cache.generation + 1, sample)
        self._request_frame("")

    def _request_frame(self, input_error: str) -> None:
        self.view.slider_ids = [slider.track.model_id for slider in self.sliders]
        self.view.input_error, self._prefetch_queue = input_error, None
        call_between_cells(self._update_view)

    def _update_view(self) -> None:
        values = self._get_values()
        try:
            self.view.current = self._cache.get_message(values)
        except Exception as error:  # raised by the user's code: display it, and stay usable
            message = format_user_error(error, self._explorer.draw)
            self.view.current = self._cache.build_header(values) | {"error": message}
        self._start_prefetch(PREFETCH_DELAY_AFTER_MOVE)

    def _start_prefetch(self, delay: float) -> None:
        """Send the uncached frames that one slider can reach, nearest first."""
        origin = self._get_values()
        neighbors = [
            (abs(index - slider.track.index), (*origin[:axis], stop, *origin[axis + 1 :]))
            for axis, slider in enumerate(self.sliders)
            for index, stop in enumerate(slider.stops)
            if index != slider.track.index
        ]
        nearest = sorted(neighbors, key=lambda neighbor: neighbor[0])[:MAX_PREFETCHED_FRAMES]
        self._prefetch_queue = (values for _, values in nearest if values not in self._cache)
        self._schedule_prefetch(delay, self._prefetch_queue)

    def _schedule_prefetch(self, delay: float, queue: Iterator[SliderValues]) -> None:
        call_later(
            delay, partial(self._prefetch_frame, queue), lambda: queue is self._prefetch_queue
        )

    def _prefetch_frame(self, queue: Iterator[SliderValues]) -> None:
        if queue is self._prefetch_queue and (values := next(queue, None)) is not None:
            with suppress(Exception):  # reported if the user moves to this position
                message = self._cache.get_message(values)
                self.view.send(message, buffers=message.pop("images"))
            self._schedule_prefetch(PREFETCH_INTERVAL, queue)
