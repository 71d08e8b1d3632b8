"""Rendering figures to images, and delivering those to a notebook or to the site build."""

import hashlib
import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from linreg_core.protocol import FRAMES_VARIABLE


def capture_image(canvas: FigureCanvasAgg) -> Image.Image:
    """Copy the current buffer of `canvas` to an RGB image, without redrawing."""
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")


def render_figure(figure: Figure) -> Image.Image:
    """Render `figure` to an RGB image."""
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return capture_image(canvas)


def encode_png(image: Image.Image, *, lossless: bool = False) -> bytes:
    """Encode `image` as a PNG. WebP is a third smaller, but encodes 30 times slower.

    Unless `lossless`, it is reduced to 256 colours, which makes it four times smaller but turns a
    tint paler than about 8% white. That suits the book's own figures, and not a reader's.
    """
    if not lossless:
        image = image.quantize(256, Image.Quantize.FASTOCTREE)
        palette = np.reshape(image.getpalette() or [], (-1, 3))
        palette[palette.min(axis=1) >= 250] = 255  # quantisation makes the background off-white
        image.putpalette(palette.astype(np.uint8).tobytes())
    buffer = io.BytesIO()
    image.save(buffer, "png", compress_level=2 if lossless else 3)
    return buffer.getvalue()


def concatenate_images(images: Sequence[Image.Image]) -> Image.Image:
    """Join `images` horizontally, aligned at the top, on a white background."""
    size = sum(image.width for image in images), max(image.height for image in images)
    combined, x_offset = Image.new("RGB", size, "white"), 0
    for image in images:
        combined.paste(image, (x_offset, 0))
        x_offset += image.width
    return combined


def is_building_site() -> bool:
    """Return whether a site build started this kernel. Its outputs must contain no widgets."""
    return FRAMES_VARIABLE in os.environ


def save_image(image: Image.Image) -> str:
    """Write `image` to the site build's frames directory, and return the file name.

    The name is a hash of the pixels, so a repeated image is encoded and stored only once.
    """
    name = hashlib.sha1(image.tobytes(), usedforsecurity=False).hexdigest()[:16] + ".png"
    path = Path(os.environ[FRAMES_VARIABLE], name)
    if not path.exists():
        path.write_bytes(encode_png(image))
    return name


def display_images(
    images: Sequence[Image.Image],
    alt_text: str,
    mime_bundle: Mapping[str, object],
    metadata: Mapping[str, object] | None = None,
) -> None:
    """Display `mime_bundle` in a notebook, with a PNG of `images` and `alt_text` as fallbacks."""
    from IPython.display import display

    combined = concatenate_images(images)
    png = encode_png(combined, lossless=not is_building_site())
    image_metadata = {"width": round(combined.width / 1.8), "alt": alt_text}
    display(
        {"text/plain": alt_text, "image/png": png, **mime_bundle},
        metadata={"image/png": image_metadata, **(metadata or {})},
        raw=True,
    )
