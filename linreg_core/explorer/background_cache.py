"""A rendered background, and the conditions under which a frame may be drawn over it."""

from copy import deepcopy
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from linreg_core.explorer.compositor import Compositor

# Matplotlib has no public way to read or restore the position in a property cycle.
_CYCLE_ATTRIBUTES = ("_get_lines", "_get_patches_for_fill")


def is_cacheable(ax: Any) -> bool:
    """Return whether the background on `ax` looks the same whatever artists are added to it."""
    legend = ax.get_legend()
    return (
        ax.figure.get_children() == [ax.figure.patch, ax]
        and not ax.child_axes
        and ax.axison
        and ax.get_frame_on()
        and ax.get_visible()
        and ax.get_rasterization_zorder() is None
        and ax.get_adjustable() == "box"
        and not (ax.get_autoscalex_on() or ax.get_autoscaley_on())
        and not (ax.xaxis.have_units() or ax.yaxis.have_units())  # a frame could add a category
        and (legend is None or legend._loc != legend.codes["best"])
    )


class CachedBackground:
    """A panel that is laid out once, to which each frame's artists are added and then removed."""

    def __init__(self, ax: Any) -> None:
        self.ax, self._cycles = ax, {name: getattr(ax, name) for name in _CYCLE_ATTRIBUTES}
        self._layout_steps = _draw_and_record_layout(ax)
        self._children, self._container_count = set(ax.get_children()), len(ax.containers)
        self._descendants: list[Artist] = ax.findobj(include_self=False)
        self.draw_frame = Compositor(ax, ax.figure.canvas.get_renderer(), self._children).draw_frame

    def begin_frame(self) -> None:
        """Remove the last frame's artists, and restore the colour cycles and the stale flags."""
        for child in self.ax.get_children():
            if child not in self._children:
                child.remove()
        del self.ax.containers[self._container_count :]
        vars(self.ax).update(deepcopy(self._cycles))
        for artist in self._descendants:
            artist.stale = False

    def is_unmodified(self) -> bool:
        """Return whether no background artist has changed since `begin_frame`."""
        return is_cacheable(self.ax) and not any(artist.stale for artist in self._descendants)

    def has_same_layout(self) -> bool:
        """Return whether constrained layout would position the axes as it did without the frame.

        It would if each unclipped artist, such as a label, lies within the background's bounding
        box at every position at which the layout engine measured that box.
        """
        ax, final_position = self.ax, self.ax.get_position()
        artists = [a for a in ax.get_default_bbox_extra_artists() if a not in self._children]
        try:
            for position, outer in self._layout_steps if artists else ():
                ax.set_position(position, which="active")
                for inner in filter(None, (artist.get_tightbbox() for artist in artists)):
                    if (inner.min < outer.min).any() or (inner.max > outer.max).any():
                        return False
            return True
        finally:
            ax.set_position(final_position, which="active")


def _draw_and_record_layout(ax: Axes) -> list[tuple[Bbox, Bbox]]:
    """Draw the figure, and return the position and tight bounding box at each layout iteration."""
    steps = []

    def record_tightbbox(*args: Any, **kwargs: Any) -> Bbox:
        bbox = Axes.get_tightbbox(ax, *args, **kwargs)
        assert bbox is not None
        steps.append((ax.get_position(), bbox.frozen()))
        return bbox

    vars(ax)["get_tightbbox"] = record_tightbbox
    ax.figure.canvas.draw()
    del vars(ax)["get_tightbbox"]
    return steps
