"""The `explore` decorator, which selects an explorer's output format for its environment."""

from collections.abc import Callable

from IPython.core.getipython import get_ipython

from linreg_core.explorer.canvas import BackgroundFunction
from linreg_core.explorer.frames import Explorer, Frame
from linreg_core.explorer.signature_validation import validate_controls
from linreg_core.explorer.slider import Slider
from linreg_core.plots.images import display_images, is_building_site, save_image
from linreg_core.protocol import PICTURE_MIME

WIDGET_MIME = "application/vnd.jupyter.widget-view+json"
# Marks the output for the lab extension, which offers to run it if it has no live widget.
OUTPUT_METADATA = {"linreg": {"explorer": True}}


def explore(
    *backdrops: BackgroundFunction, **sliders: Slider
) -> Callable[[Callable[..., str]], Explorer]:
    """Add sliders to a function that draws with matplotlib, and display the result.

    The decorated function is called as ``draw(*axes, **values)``, with each panel's axes and each
    slider's value. It adds the artists that depend on the sliders, and returns a sentence that is
    both the caption and the alternative text. If it has a parameter ``seed`` with a default,
    JupyterLab shows a button that draws a new sample. Any other parameter keeps its default.

    Each panel is what matplotlib would draw on a new figure. Pyplot's functions act on the last
    panel. The function may be called twice for one frame, so it should have no side effects.

    A notebook displays a widget. A site build renders every combination of slider stops.

    Parameters
    ----------
    *backdrops : callable
        One function per panel. Each is called with the panel's axes, and draws its
        background: the title, labels, limits and any other static artists. A further parameter
        without a default receives the decorated function's argument of the same name.
    **sliders : Slider
        The sliders, by the name of the parameter that receives the value.

    Returns
    -------
    callable
        A decorator that displays the figure and returns its :class:`Explorer`.
    """
    __tracebackhide__ = True  # IPython omits this frame
    validate_controls(backdrops, sliders)

    def display_explorer(draw: Callable[..., str]) -> Explorer:
        __tracebackhide__ = True
        explorer = Explorer(draw, backdrops, sliders)
        first_frame = explorer.render_frame()
        mime_bundle: dict[str, object] = {}
        if is_building_site():
            mime_bundle[PICTURE_MIME] = _export_frames(explorer, first_frame)
        elif hasattr(get_ipython(), "kernel"):
            from linreg_core.explorer.widget import open_widget

            mime_bundle[WIDGET_MIME] = {
                "version_major": 2,
                "version_minor": 0,
                "model_id": open_widget(explorer, first_frame).box.model_id,
            }
        display_images(first_frame.images, first_frame.caption, mime_bundle, OUTPUT_METADATA)
        return explorer

    return display_explorer


def _export_frames(explorer: Explorer, first_frame: Frame) -> dict[str, object]:
    """Save the images of every frame for the site build, and return the PICTURE_MIME output."""
    return {
        "name": explorer.name,
        "sizes": [image.size for image in first_frame.images],
        "sliders": [
            {"name": name, "label": s.label, "readouts": s.readouts, "start": s.start}
            for name, s in explorer.sliders.items()
        ],
        "frames": [
            {"images": [save_image(image) for image in frame.images], "caption": frame.caption}
            for frame in (explorer.render_frame(**stops) for stops in explorer.iterate_stops())
        ],
    }
