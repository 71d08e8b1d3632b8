"""Drawing a frame's artists among a background's, in matplotlib's order, from cached pixels."""

from collections.abc import Collection, Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from numpy.typing import NDArray

type Pixels = NDArray[np.uint32]  # one RGBA value each, of shape (height, width)


class Compositor:
    """Reproduces `Figure.draw` for a figure with one Axes that has already been laid out.

    The background artists below the first frame artist come from one cached raster. One above it,
    such as a legend, is copied from an earlier frame only if the pixels under it are identical.
    """

    def __init__(self, ax: Axes, renderer: RendererAgg, background: Collection[Artist]) -> None:
        self._ax, self._renderer, self._background = ax, renderer, background
        self._pixels = _view_pixels(renderer)
        self._base_layers: dict[int, Pixels] = {}  # by the number of artists that they contain
        self._regions: dict[Artist, tuple[slice, slice]] = {}
        self._patches: dict[Artist, tuple[Pixels, Pixels]] = {}  # before and after the artist

    def draw_frame(self) -> None:
        """Draw every child of the axes into the renderer."""
        children = (a for a in self._ax.get_children() if a is not self._ax.patch)
        artists = sorted((a for a in children if not a.get_animated()), key=Artist.get_zorder)
        frame_indices = (i for i, artist in enumerate(artists) if artist not in self._background)
        base_count = next(frame_indices, len(artists))
        self._draw_base_layer(artists[:base_count])
        for artist in artists[base_count:]:
            if artist in self._background:
                self._draw_background_artist(artist)
            else:
                artist.draw(self._renderer)

    def _draw_base_layer(self, artists: Sequence[Artist]) -> None:
        if len(artists) not in self._base_layers:
            self._renderer.clear()
            for artist in (self._ax.figure.patch, self._ax.patch, *artists):
                artist.draw(self._renderer)
            self._base_layers[len(artists)] = self._pixels.copy()
        self._pixels[:] = self._base_layers[len(artists)]

    def _draw_background_artist(self, artist: Artist) -> None:
        if artist not in self._regions:
            self._regions[artist] = self._measure_region(artist)
        region = self._pixels[self._regions[artist]]
        if artist in self._patches and np.array_equal(region, self._patches[artist][0]):
            region[:] = self._patches[artist][1]
        else:
            before = region.copy()
            artist.draw(self._renderer)
            self._patches[artist] = before, region.copy()

    def _measure_region(self, artist: Artist) -> tuple[slice, slice]:
        """Return the rows and columns that `artist` paints, by drawing it on a clear canvas."""
        saved = self._pixels.copy()
        self._renderer.clear()
        artist.draw(self._renderer)
        is_painted = np.asarray(self._renderer.buffer_rgba())[..., 3] > 0
        self._pixels[:] = saved
        rows, columns = (np.flatnonzero(is_painted.any(axis=axis)) for axis in (1, 0))
        if not rows.size:
            return np.s_[:0, :0]
        return np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]


def _view_pixels(renderer: RendererAgg) -> Pixels:
    return np.asarray(renderer.buffer_rgba()).view(np.uint32)[..., 0]
