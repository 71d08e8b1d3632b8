"""Figures made of panels. Each panel is a separate figure, so a narrow screen can stack them."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Annotation
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from linreg_core.exceptions import InputError
from linreg_core.plots.images import display_images, is_building_site, render_figure, save_image
from linreg_core.plots.style import TRUTH, Style, use_book_style
from linreg_core.protocol import PICTURE_MIME


def panels(count: int = 1) -> Any:
    """Create matplotlib axes in the book's style, each in its own figure.

    Parameters
    ----------
    count : int
        Number of panels.

    Returns
    -------
    Axes or list of Axes
        The axes if ``count`` is 1, otherwise a list of them.
    """
    use_book_style()
    axes = [plt.figure().add_subplot() for _ in range(count)]
    return axes[0] if count == 1 else axes


def show(description: str) -> None:
    """Display all open figures in one row with alternative text, and close them.

    Use it instead of ``plt.show()``.

    Parameters
    ----------
    description : str
        The alternative text: what the figure shows, for readers who cannot see it.

    Raises
    ------
    InputError
        If no figure is open.
    """
    images = [render_figure(plt.figure(number)) for number in plt.get_fignums()]
    plt.close("all")
    if not images:
        raise InputError("There is no figure to show. Create one in the same cell, with panels().")
    mime_bundle = {}
    if is_building_site():
        frame = {"images": [save_image(image) for image in images], "caption": description}
        mime_bundle[PICTURE_MIME] = {"sizes": [image.size for image in images], "frames": [frame]}
    display_images(images, description, mime_bundle)


def label(
    ax: Axes, x: float, y: float, text: str, style: Style | str = TRUTH, side: str = "right"
) -> Annotation:
    """Annotate a point with text.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    x, y : float
        The point, in data coordinates.
    text : str
        The label.
    style : dict or str
        A style, whose colour is used, or a colour.
    side : str
        The position of the text relative to the point: ``"right"``, ``"left"``, ``"above"``,
        ``"below"``, a pair such as ``"above left"``, or ``"centre"``.

    Returns
    -------
    Annotation
        The matplotlib artist.
    """
    sides = set(side.split())
    if not sides <= {"right", "left", "above", "below", "centre"}:
        raise InputError(
            'side must be "right", "left", "above", "below", a pair such as "above left", or '
            f'"centre", not {side!r}.'
        )
    dx, dy = ("right" in sides) - ("left" in sides), ("above" in sides) - ("below" in sides)
    return ax.annotate(
        text,
        (x, y),
        xytext=(4 * dx, 3 * dy),
        textcoords="offset points",
        ha=("center", "left", "right")[dx],
        va=("center", "bottom", "top")[dy],
        color=style if isinstance(style, str) else style["color"],
        fontsize=9.5,
        annotation_clip=False,
    )


def extend_limits(ax: Axes, x: ArrayLike = (), y: ArrayLike = ()) -> None:
    """Widen the axis limits, if necessary, so that they include some values.

    An explorer calls this so that its limits stay fixed over the slider stops, and still show the
    result of a value that was typed beyond them. A widened axis gets automatic ticks.

    Parameters
    ----------
    ax : Axes
        The panel.
    x, y : array_like, optional
        The values to include on each axis. Those that are not finite are ignored.
    """
    for name, values, limits in [("x", x, ax.get_xlim()), ("y", y, ax.get_ylim())]:
        values = np.ravel(np.asarray(values, dtype=float))
        values = values[np.isfinite(values)]
        if ((values < min(limits)) | (values > max(limits))).any():
            axis = getattr(ax, f"{name}axis")
            scale = axis.get_transform()
            scaled = scale.transform(np.r_[limits, values])
            scaled, old = scaled[scaled > -1000 if axis.get_scale() == "log" else ...], scaled[:2]
            low, high, margin = scaled.min(), scaled.max(), 0.05 * np.ptp(scaled)
            bounds = [low - margin * (low < min(old)), high + margin * (high > max(old))]
            getattr(ax, f"set_{name}bound")(*scale.inverted().transform(bounds))
            if axis.get_scale() in ("linear", "log"):  # fixed ticks would not cover the new range
                formatter = axis.get_major_formatter()
                ax.set(**{f"{name}scale": axis.get_scale()})
                is_template = isinstance(formatter, StrMethodFormatter | PercentFormatter)
                axis.set_major_formatter(formatter if is_template else _format_tick)


def _format_tick(value: float, _: int) -> str:
    return f"{value:g}".replace("-", "−")


def histogram(
    ax: Axes, values: ArrayLike, bins: ArrayLike, style: Style, base: float | None = None
) -> None:
    """Draw a histogram as a shaded outline, which renders much faster than ``ax.hist``.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    values : array_like of shape (n,)
        The sample, such as one estimate per replication.
    bins : array_like of shape (bin_count + 1,)
        The bin edges.
    style : dict
        A style, whose colour is used.
    base : float, optional
        The height of the baseline. If given, the peak is scaled to 0.8, so that histograms at
        integer baselines do not overlap. By default the heights are densities, whose denominator
        includes the values outside the bins.
    """
    counts, edges = np.histogram(np.asarray(values, dtype=float), np.asarray(bins, dtype=float))
    if base is None:
        base, heights = 0, counts / np.size(values) / np.diff(edges)
    else:
        heights = 0.8 * counts / counts.max(initial=1)
    x, y = np.repeat(edges, 2), np.r_[0, np.repeat(heights, 2), 0]
    nonzero = np.flatnonzero(y)
    if nonzero.size:
        support = slice(nonzero[0] - 1, nonzero[-1] + 2)
        ax.fill(x[support], base + y[support], color=style["color"], alpha=0.25, linewidth=0)
        ax.plot(x[support], base + y[support], color=style["color"], linewidth=1.2)
