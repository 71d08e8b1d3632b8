"""The kernel's side of an explorer's widgets."""

import asyncio
import gc
import io
import itertools
import threading
import weakref
from functools import lru_cache

import ipywidgets.widgets.widget as widget_module
import numpy as np
import pytest
from PIL import Image

from linreg_core.explorer import Explorer, Slider, frame_cache
from linreg_core.explorer.frames import RENDER_LOCK
from linreg_core.explorer.widget import ExplorerWidget

UNIT = "points"


def draw_background(ax):
    ax.set(xlim=(0, 1), ylim=(-4, 4), title="Fixed")


def get_unit():
    return UNIT


def draw_line(ax, slope, seed=0):
    ax.plot([0, 1], [0, slope] if slope != 3 else [1, 2, 3])
    ax.bar(0.5, np.random.default_rng(seed).uniform(), width=0.1, alpha=0.03)
    return f"The slope is {slope} {get_unit()}."


@pytest.fixture
def explorer():
    sliders = {"slope": Slider("Slope", [-1.0, 0.0, 1.0, 2.0, 3.0], start=1, limits=(-9, 9))}
    return Explorer(draw_line, [draw_background], sliders)


def create_widget(explorer):
    return ExplorerWidget(explorer, explorer.render_frame())


def test_image_is_sent_without_loss(explorer):
    (png,) = create_widget(explorer).view.current["images"]
    assert np.array_equal(Image.open(io.BytesIO(png)), explorer.render_frame().images[0])


def test_error_shows_only_own_line_and_next_move_recovers(explorer):
    widget = create_widget(explorer)
    widget.sliders[0].track.index = 4
    location, source, message = widget.view.current["error"].splitlines()
    assert location == f"Line {draw_line.__code__.co_firstlineno + 1}, in draw_line:"
    assert source.strip().startswith("ax.plot([0, 1]")
    assert message.startswith("ValueError: x and y must have same first dimension")
    widget.sliders[0].track.index = 3
    assert widget.view.current["caption"] == "The slope is 2.0 points."
    assert "error" not in widget.view.current


def test_resample_changes_frame_and_reset_restores_it(explorer):
    widget = create_widget(explorer)
    initial = widget.view.current
    widget.resample()
    assert widget.view.current["images"] != initial["images"]
    widget.sliders[0].text_boxes[0].value = "0.5"
    widget.reset()
    assert widget.view.current == initial | {"generation": 2}
    assert widget.sliders[0].track.options == ("−1", "0", "1", "2", "3")


def test_typed_value_becomes_the_only_extra_stop(explorer):
    widget = create_widget(explorer)
    (slider,) = widget.sliders
    for text, options in [("1.25", "−1 0 1 1.25 2 3"), ("-7", "−7 −1 0 1 2 3")]:
        slider.text_boxes[0].value = text
        assert slider.track.options == tuple(options.split())
        assert widget.view.current["key"] == slider.track.value == text.replace("-", "−")
    assert widget.view.current["caption"] == "The slope is −7.0 points."
    slider.track.index = 1
    assert widget.view.current["caption"] == "The slope is −1.0 points."


def test_rejected_value_changes_nothing_else(explorer):
    widget = create_widget(explorer)
    initial = widget.view.current
    widget.sliders[0].text_boxes[0].value = "10"
    assert widget.view.input_error == "Slope must be at most 9, not 10."
    assert widget.view.current == initial
    widget.sliders[0].track.index = 0
    assert widget.view.input_error == ""


def test_rebinding_a_global_discards_cached_frames(explorer, monkeypatch):
    widget = create_widget(explorer)
    widget.refresh_if_globals_changed()
    assert widget.view.current["generation"] == 0
    monkeypatch.setitem(globals(), "UNIT", "per cent")
    widget.refresh_if_globals_changed()
    assert widget.view.current["caption"] == "The slope is 1.0 per cent."


@lru_cache
def format_caption(slope):
    return f"{slope} {get_unit()}"


@pytest.mark.parametrize("rebinding", [{"UNIT": "per cent"}, {"get_unit": lambda: "per cent"}])
def test_rebinding_a_global_clears_the_notebooks_function_caches(explorer, monkeypatch, rebinding):
    format_caption.cache_clear()
    cached = Explorer(lambda ax, slope: format_caption(slope), [draw_background], explorer.sliders)
    widget = create_widget(cached)
    widget.refresh_if_globals_changed()
    assert format_caption.cache_info().currsize == 1
    for name, value in rebinding.items():
        monkeypatch.setitem(globals(), name, value)
    widget.refresh_if_globals_changed()
    assert widget.view.current["caption"] == "1.0 per cent"


@pytest.mark.parametrize(
    ("length", "notice"), [(5000, ""), (6200, "\n[Truncated to 5,000 of 6,200 characters.]")]
)
def test_truncated_printed_text_ends_with_a_notice(explorer, length, notice):
    def print_text(ax, slope):
        print("x" * length, end="")
        return "A caption."

    widget = create_widget(Explorer(print_text, [draw_background], explorer.sliders))
    assert widget.view.current["printed_text"] == "x" * 5000 + notice


async def wait_until(predicate):
    async with asyncio.timeout(20):
        while not predicate():
            await asyncio.sleep(0.01)


def test_prefetch_sends_nearest_frames_first(explorer):
    sent_keys = []

    async def move_slider():
        widget = create_widget(explorer)
        widget.view.send = lambda frame, buffers: sent_keys.append(frame["key"])
        widget.sliders[0].track.index = 0
        await wait_until(lambda: len(sent_keys) == 2)

    asyncio.run(move_slider())
    assert sent_keys == ["0", "2"]  # 1 is cached as the start, and 3 raises


def test_move_is_deferred_while_another_thread_runs_a_cell(explorer):
    is_running, may_finish = threading.Event(), threading.Event()

    def run_cell():
        with RENDER_LOCK:
            is_running.set()
            may_finish.wait(20)

    async def move_slider():
        widget = create_widget(explorer)
        threading.Thread(target=run_cell).start()
        is_running.wait(20)
        widget.sliders[0].track.index = 0
        assert widget.view.current["key"] == "1"
        may_finish.set()
        await wait_until(lambda: widget.view.current["key"] == "−1")

    asyncio.run(move_slider())


def test_closed_widget_is_freed_while_cells_keep_running(explorer, monkeypatch):
    monkeypatch.setattr(frame_cache, "_get_execution_count", itertools.count().__next__)

    async def close_widget():
        widget = create_widget(explorer)
        reference = weakref.ref(widget)
        widget.close()
        del widget
        await wait_until(lambda: gc.collect() is not None and reference() is None)

    asyncio.run(close_widget())


def test_close_releases_every_widget(explorer):
    initial_count = len(widget_module._instances)
    create_widget(explorer).close()
    assert len(widget_module._instances) == initial_count
