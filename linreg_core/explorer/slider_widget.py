"""The widgets of one slider in JupyterLab: the slider itself, and a box for other values."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from linreg_core.exceptions import InputError
from linreg_core.explorer.slider import Slider
from linreg_core.plots.style import BLUE


class SliderWidget:
    """A typed value becomes an extra stop, so that the handle and the readout show it too.

    `on_change(message)` is called after each move with "", or with the reason for rejecting input.
    """

    def __init__(self, slider: Slider, label_width: int, on_change: Callable[[str], None]) -> None:
        self._slider, self._label_width, self._on_change = slider, label_width, on_change
        self.stops, self.text_boxes = slider.stops, []
        self.track = self._create_track(slider.start)
        if slider.is_numeric:
            layout = {"width": "8em", "flex": "none"}
            box = widgets.Text(placeholder="Type a value", continuous_update=False, layout=layout)
            box.observe(self._handle_text, "value")
            self.text_boxes.append(box)
        width = "630px" if slider.is_numeric else "520px"
        self.row = widgets.HBox(
            [self.track, *self.text_boxes], layout={"width": width, "max_width": "98%"}
        )

    @property
    def value(self) -> Any:
        return self.stops[self.track.index]

    def set_value(self, value: Any) -> None:
        """Move the handle to `value` without calling `on_change`, and drop any other extra stop."""
        stops = list(self._slider.stops)
        if value not in stops:
            is_descending = stops[0] > stops[-1]
            stops.insert(sum((stop < value) != is_descending for stop in stops), value)
        if stops == self.stops:
            self.track.unobserve(self._handle_move, "index")
            self.track.index = stops.index(value)
            self.track.observe(self._handle_move, "index")
        else:  # a displayed SelectionSlider keeps its old range when its options change
            self.stops, old_track = stops, self.track
            self.track = self._create_track(stops.index(value))
            self.row.children = [self.track, *self.text_boxes]
            close_widget_tree(old_track)

    def _create_track(self, index: int) -> widgets.SelectionSlider:
        track = widgets.SelectionSlider(
            options=[self._slider.format_value(stop) for stop in self.stops],
            index=index,
            description=self._slider.label,
            style={"description_width": f"{self._label_width + 1}ch", "handle_color": BLUE},
            layout={"flex": "1 1 auto", "width": "auto"},
        )
        track.observe(self._handle_move, "index")
        return track

    def _handle_move(self, _: object) -> None:
        self._on_change("")

    def _handle_text(self, change: Any) -> None:
        if not change.new:
            return
        change.owner.value = ""
        try:
            self.set_value(self._slider.parse_value(change.new))
        except InputError as error:
            self._on_change(str(error))
        else:
            self._on_change("")


def close_widget_tree(widget: widgets.Widget) -> None:
    """Close `widget` and its parts: ipywidgets holds a reference to each until it is closed."""
    style_widgets = [getattr(widget, name, None) for name in ("layout", "style")]
    for child in [*getattr(widget, "children", ()), *filter(None, style_widgets)]:
        close_widget_tree(child)
    widget.close()
