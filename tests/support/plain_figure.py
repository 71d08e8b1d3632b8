"""What plain matplotlib draws for an explorer's functions, without any of the explorer's code."""

import inspect

import matplotlib
import matplotlib.pyplot as plt
import numpy as np

from linreg_core.plots import use_book_style


def render_plain_figures(backgrounds, draw, arguments):
    """Draw each panel on a new pyplot figure, and return the RGB arrays."""
    plt.switch_backend("agg")
    with matplotlib.rc_context():
        use_book_style()
        try:
            axes = []
            for background in backgrounds:
                axes.append(plt.figure().add_subplot())
                _, *parameters = inspect.signature(background).parameters.values()
                names = [p.name for p in parameters if p.default is p.empty]
                background(axes[-1], **{name: arguments[name] for name in names})
            draw(*axes, **arguments)
            for ax in axes:
                ax.figure.canvas.draw()
            return [np.array(ax.figure.canvas.buffer_rgba())[..., :3] for ax in axes]
        finally:
            plt.close("all")


def assert_matches_plain_figures(explorer, **values):
    """Assert that a frame equals the plain figures in every pixel."""
    actual = explorer.render_frame(**values).images
    arguments = explorer.arguments | values
    expected = render_plain_figures(explorer.backgrounds, explorer.draw, arguments)
    for panel, (image, pixels) in enumerate(zip(actual, expected, strict=True), 1):
        assert np.shape(image) == pixels.shape, (panel, values)
        assert (np.asarray(image) != pixels).any(axis=2).sum() == 0, (panel, values)
