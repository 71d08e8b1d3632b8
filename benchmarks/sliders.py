"""Latency from input to rendered image for every lesson's sliders, against ``interact``."""

import os
import re
import shutil
import statistics
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import ElementHandle, Page

from benchmarks.report import BenchmarkResult
from linreg_core.lessons.discovery import find_book_root, select_lessons
from linreg_core.site.browser import open_browser
from linreg_core.site.builder import build_site
from tests.support.jupyterlab import run_all_cells, shut_down_kernels, start_lab_server
from tests.support.notebook_editing import run_cell

BASELINE_NOTEBOOK = Path(__file__).with_name("interact_baseline.ipynb")
MOVE_COUNT, UNCACHED_MOVE_COUNT = 8, 3
# The minimum drag speed, so that a slider with few stops requests as many frames as a longer one.
STOPS_PER_SECOND = 50


@dataclass(frozen=True)
class SliderTiming:
    """The measurements of one slider.

    Attributes
    ----------
    label : str
        The slider's label.
    latency : float
        The median time from a mouse event to the rendered image, in seconds.
    frame_interval : float
        The mean time between rendered images during a drag, in seconds.
    is_stable : bool
        Whether the drag caused neither a blank frame nor a change in the output's height.
    """

    label: str
    latency: float
    frame_interval: float
    is_stable: bool


def grab_slider(page: Page, slider: ElementHandle) -> Callable[[float], list[float]]:
    """Press the mouse on ``slider``. Return a function that moves it to a fraction of its track.

    That function returns the seconds until the new image, in a list that is empty if none came.
    """
    slider.evaluate("slider => probe.observeSlider(slider)")
    page.wait_for_timeout(200)
    handle, track = slider.bounding_box(), page.evaluate("probe.getTrackBounds()")
    assert handle
    y = handle["y"] + handle["height"] / 2
    page.mouse.move(handle["x"] + handle["width"] / 2, y)
    page.mouse.down()

    def move_slider(fraction: float) -> list[float]:
        page.evaluate("probe.resetRecords()")
        page.mouse.move(track["x"] + fraction * track["width"], y)
        move = page.evaluate("probe.waitUntilIdle", {"idleMs": 200, "timeoutMs": 2500})
        return [(paint_ms - move["inputTimes"][-1]) / 1000 for paint_ms in move["paintTimes"][-1:]]

    return move_slider


def measure_uncached_latencies(page: Page, explorer_name: str, factory: str) -> list[float]:
    """Show an explorer with a function of uncached_widgets.py, and time each of its sliders.

    A slider alternates between its two ends, so the lesson's caches hold both simulations after
    the first two moves, which are not counted.
    """
    source = f"from benchmarks.uncached_widgets import {factory}\n{factory}({explorer_name})"
    cell = run_cell(page, source)
    cell.locator(".jp-OutputArea img").first.wait_for()
    latencies = []
    for slider in cell.get_by_role("slider").element_handles():
        move_slider = grab_slider(page, slider)
        moves = [move_slider(float(index % 2)) for index in range(2 + UNCACHED_MOVE_COUNT)]
        page.mouse.up()
        latencies.append(statistics.median(seconds for move in moves[2:] for seconds in move))
    return latencies


def measure_slider(page: Page, slider: ElementHandle, move_count: int = MOVE_COUNT) -> SliderTiming:
    """Measure ``move_count`` separate moves of ``slider``, then a drag of one second."""
    move_slider = grab_slider(page, slider)
    page.evaluate("probe.waitForPrefetch()")
    move_slider(0.03)
    # Alternate between the two halves of the track, at a different offset each time.
    moves = [move_slider((0.6, 0.08)[i % 2] + 0.3 * (i * 0.37 % 1)) for i in range(move_count)]

    stop_count = 1 + slider.evaluate("s => +(s.max ?? s.ariaValueMax) - +(s.min ?? s.ariaValueMin)")
    traversals = max(STOPS_PER_SECOND / stop_count, 1)
    page.evaluate("probe.resetRecords()")
    page.evaluate("probe.simulateDrag", {"durationMs": 1000, "traversals": traversals})
    drag = page.evaluate("probe.waitUntilIdle", {"idleMs": 400, "timeoutMs": 10_000})
    page.mouse.up()
    start_ms, end_ms = drag["inputTimes"][0], drag["inputTimes"][-1]
    paint_count = sum(paint_ms <= end_ms for paint_ms in drag["paintTimes"])
    return SliderTiming(
        label=slider.evaluate("s => s.labels?.[0]?.textContent ?? s.ariaLabel"),
        latency=statistics.median(seconds for move in moves for seconds in move),
        frame_interval=(end_ms - start_ms) / 1000 / max(paint_count, 1),
        is_stable=not drag["blankFrameCount"] and max(drag["heights"]) == min(drag["heights"]),
    )


def measure_all_sliders(page: Page, move_count: int = MOVE_COUNT) -> list[SliderTiming]:
    """Measure every slider on ``page``, in document order."""
    sliders = page.query_selector_all("input[type=range], [role=slider]")
    return [measure_slider(page, slider, move_count) for slider in sliders]


def compare_timings(
    name: str, lab: SliderTiming, site: SliderTiming, baseline: SliderTiming
) -> Iterator[BenchmarkResult]:
    """Compare one slider's timings in JupyterLab and on the site with those of ``interact``."""
    if not (lab.is_stable and site.is_stable):
        raise RuntimeError(f"{name}: the drag caused a blank frame or changed the output's height.")
    for metric, seconds, baseline_seconds, min_ratio in [
        ("JupyterLab, prefetched", lab.latency, baseline.latency, 10),
        ("frame interval in a drag", lab.frame_interval, baseline.frame_interval, 2),
        ("site", site.latency, baseline.latency, 10),
    ]:
        yield BenchmarkResult(f"{name}: {metric}", seconds, "interact", baseline_seconds, min_ratio)


def list_explorer_names(path: Path) -> list[str]:
    """Return the names of a lesson's explorers, in order."""
    return re.findall(r'(?s)"@explore\(.*?"def (\w+)\(', path.read_text(encoding="utf-8"))


def run_suite() -> Iterator[BenchmarkResult]:
    """Measure the sliders of all lessons, or of those selected as in ``LINREG_LESSONS=02,05``."""
    lessons = select_lessons(find_book_root(), os.environ.get("LINREG_LESSONS", "").split(","))
    lessons = [path for path in lessons if "@explore(" in path.read_text(encoding="utf-8")]
    site_directory = build_site()
    with tempfile.TemporaryDirectory() as temp_directory, open_browser() as browser:
        for path in [BASELINE_NOTEBOOK, *lessons]:
            shutil.copy(path, temp_directory)
        with start_lab_server(Path(temp_directory)) as get_notebook_url:
            page = browser.new_page(viewport={"width": 1400, "height": 1000})
            page.add_init_script(path=Path(__file__).with_name("probe.js"))

            def measure_in_lab(path: Path, move_count: int = MOVE_COUNT) -> list[SliderTiming]:
                page.goto(get_notebook_url(path.name))
                run_all_cells(page)
                page.wait_for_timeout(3000)  # The time a reader takes to scroll to the explorer.
                return measure_all_sliders(page, move_count)

            (baseline,) = measure_in_lab(BASELINE_NOTEBOOK, 3 * MOVE_COUNT)
            shut_down_kernels(page)
            for path in lessons:
                lab_timings = measure_in_lab(path)
                uncached, same_figure = (
                    [
                        latency
                        for name in list_explorer_names(path)
                        for latency in measure_uncached_latencies(page, name, factory)
                    ]
                    for factory in ("create_uncached_widget", "create_interact_widget")
                )
                shut_down_kernels(page)
                page.goto((site_directory / "notebooks" / f"{path.stem}.html").as_uri())
                page.wait_for_timeout(1500)
                timings = zip(lab_timings, measure_all_sliders(page), strict=True)
                for (lab, site), cost, baseline_cost in zip(
                    timings, uncached, same_figure, strict=True
                ):
                    name = f"{path.name[:2]}, {site.label}"
                    yield from compare_timings(name, lab, site, baseline)
                    yield BenchmarkResult(
                        f"{name}: never drawn", cost, "interact, same figure", baseline_cost, 3
                    )
