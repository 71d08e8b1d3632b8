"""Exporting every figure as a PNG file, with an index page that describes them."""

import itertools
import json
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from bs4 import Tag
from PIL import Image

from linreg_core.fileio.atomic import write_atomically
from linreg_core.plots.images import concatenate_images
from linreg_core.site.chapters import Chapter, parse_sliders
from linreg_core.templating import render_template


@dataclass(frozen=True)
class _ExportedImage:
    """One PNG file. `slider_values` is "label: readout; ...", or "" for a static figure."""

    relative_path: str
    panel_paths: list[Path]
    alt_text: str
    slider_values: str


def export_figures(
    lessons: Sequence[Chapter], output_directory: Path, every_stop: bool = False
) -> int:
    """Write a directory of PNG files for each lesson, and ``index.html``.

    Parameters
    ----------
    lessons : sequence of Chapter
        The lessons' pages.
    output_directory : Path
        The directory to write into. It is created if necessary.
    every_stop : bool, default False
        Whether to write every frame of each explorer as well as its initial frame.

    Returns
    -------
    int
        The number of PNG files.
    """

    def write_image(image: _ExportedImage) -> None:
        path = output_directory / image.relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        concatenate_images([Image.open(panel) for panel in image.panel_paths]).save(path)

    index, file_count = {}, 0
    with ThreadPoolExecutor() as pool:
        for number, lesson in enumerate(lessons, 1):
            figures = index[lesson.title] = list(_iter_figures(lesson, every_stop))
            images = [image for initial, stops in figures for image in (initial, *stops)]
            file_count += len(list(pool.map(write_image, images)))
            print(f"[{number}/{len(lessons)}] {lesson.path.stem}: {len(images)}", flush=True)
    html = render_template("site/templates/figure_index.html", lessons=index)
    write_atomically(output_directory / "index.html", html)
    return file_count


def _iter_figures(
    lesson: Chapter, every_stop: bool
) -> Iterator[tuple[_ExportedImage, list[_ExportedImage]]]:
    """Yield each figure's initial frame, named by its number and section, and all its stops."""
    for number, figure in enumerate(lesson.article.select("figure.picture"), 1):
        heading = figure.find_all_previous(["h1", "h2", "h3"], limit=1)[0].get_text()
        slug = "-".join(re.findall(r"[a-z0-9]+", re.sub(r"^[\d.]+|['’]", "", heading.lower()))[:8])
        stem = f"{lesson.path.stem}/{number:02}_{slug}"
        initial = _ExportedImage(
            f"{stem}.png",
            [lesson.path.parent / str(image["src"]) for image in figure.select("img")],
            str(figure.select(".panels")[0]["aria-label"]),
            "; ".join(f"{s.label}: {s.readouts[s.initial_index]}" for s in parse_sliders(figure)),
        )
        has_stops = every_stop and initial.slider_values
        yield initial, list(_iter_stops(lesson, figure, stem)) if has_stops else []


def _iter_stops(lesson: Chapter, explorer: Tag, stem: str) -> Iterator[_ExportedImage]:
    """Yield an image for each combination of an explorer's slider values."""
    sliders, directory = parse_sliders(explorer), lesson.path.parent / str(explorer["data-folder"])
    frames = json.loads(explorer.select("script")[0].get_text())
    positions = itertools.product(*(slider.readouts for slider in sliders))
    for number, (frame, position) in enumerate(zip(frames, positions, strict=True), 1):
        pairs = list(zip(sliders, position, strict=True))
        values = "_".join(f"{s.name}={readout}" for s, readout in pairs).replace("−", "-")
        yield _ExportedImage(
            f"{stem}/{number:03}_{re.sub(r'[^A-Za-z0-9_.=-]+', '', values)}.png",
            [directory / name for name in frame["images"]],
            frame["caption"],
            "; ".join(f"{s.label}: {readout}" for s, readout in pairs),
        )
