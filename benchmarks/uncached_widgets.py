"""For a lesson's kernel: two displays of an explorer that draw a new frame on every move."""

from typing import Any

import ipywidgets as widgets
import matplotlib.pyplot as plt

from linreg_core.explorer import Explorer
from linreg_core.explorer.canvas import list_background_parameters
from linreg_core.explorer.frame_cache import FrameCache
from linreg_core.explorer.widget import ExplorerWidget


class UncachedWidget(ExplorerWidget):
    """Treats every move as the first after New sample: neither side has the frame."""

    def _start_prefetch(self, delay: float) -> None:
        pass

    def _request_frame(self, input_error: str) -> None:
        self._cache = FrameCache(self._explorer, self._cache.generation + 1)
        super()._request_frame(input_error)


def create_uncached_widget(explorer: Explorer) -> widgets.Widget:
    return UncachedWidget(explorer, explorer.render_frame()).box


def create_interact_widget(explorer: Explorer) -> widgets.Widget:
    """Draw the same panels, at the same resolution, with ``interact`` and inline matplotlib."""

    def draw(**values: Any) -> None:
        arguments, count = explorer.arguments | values, len(explorer.backgrounds)
        width, height = plt.rcParams["figure.figsize"]
        _, (axes,) = plt.subplots(1, count, figsize=(count * width, height), squeeze=False)
        for background, ax in zip(explorer.backgrounds, axes, strict=True):
            background(ax, **{n: arguments[n] for n in list_background_parameters(background)})
        caption = explorer.draw(*axes, **arguments)
        plt.show()
        print(caption)

    sliders = {
        name: widgets.SelectionSlider(
            options=[*zip(slider.readouts, slider.stops, strict=True)],
            index=slider.start,
            layout={"width": "500px"},
        )
        for name, slider in explorer.sliders.items()
    }
    return widgets.interactive(draw, **sliders)
