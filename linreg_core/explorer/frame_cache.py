"""A cache of encoded frames, and the scheduling of rendering between the cells of a kernel."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

from IPython.core.getipython import get_ipython

from linreg_core.explorer.frames import RENDER_LOCK, Explorer, Frame
from linreg_core.plots.images import encode_png

LOCK_TIMEOUT_SECONDS = 0.05
MAX_PRINTED_LENGTH = 5000  # characters
_ENCODERS = ThreadPoolExecutor(4)  # Pillow releases the GIL while it compresses

type SliderValues = tuple[Any, ...]  # in the order of the sliders


class FrameCache:
    """The frames of one sample of one explorer, as messages for the browser."""

    def __init__(self, explorer: Explorer, generation: int = 0, sample: int = 0) -> None:
        self._explorer, self.generation, self.sample = explorer, generation, sample
        self._messages: dict[str, dict[str, Any]] = {}

    def __contains__(self, values: SliderValues) -> bool:
        return self.build_header(values)["key"] in self._messages

    def build_header(self, values: SliderValues) -> dict[str, Any]:
        """Return the fields that identify a frame. The browser derives `key` from its sliders."""
        sliders = zip(self._explorer.sliders.values(), values, strict=True)
        key = "\n".join(slider.format_value(value) for slider, value in sliders)
        return {"generation": self.generation, "key": key}

    def add_frame(self, values: SliderValues, frame: Frame) -> None:
        """Encode `frame` and cache it for `values`."""
        message = self.build_header(values)
        self._messages[message["key"]] = message | {
            "images": list(_ENCODERS.map(partial(encode_png, lossless=True), frame.images)),
            "caption": frame.caption + (f" (New sample {self.sample}.)" if self.sample else ""),
            "printed_text": _truncate_text(frame.printed_text),
        }

    def get_message(self, values: SliderValues) -> dict[str, Any]:
        """Return a copy of the message for `values`, rendering its frame on a cache miss."""
        if values not in self:
            arguments = dict(zip(self._explorer.sliders, values, strict=True))
            if self._explorer.seed is not None:
                arguments["seed"] = self._explorer.seed + self.sample
            self.add_frame(values, self._explorer.render_frame(**arguments))
        return dict(self._messages[self.build_header(values)["key"]])


def _truncate_text(text: str) -> str:
    if len(text) <= MAX_PRINTED_LENGTH:
        return text
    notice = f"[Truncated to {MAX_PRINTED_LENGTH:,} of {len(text):,} characters.]"
    return f"{text[:MAX_PRINTED_LENGTH]}\n{notice}"


def call_later(delay: float, callback: Callable[[], None], is_needed: Callable[[], bool]) -> None:
    """Call `callback` once `delay` seconds have passed without a new cell.

    It is dropped as soon as `is_needed()` is false, so that it keeps no closed widget alive.
    """

    def call_if_idle() -> None:
        if not is_needed():
            return
        if execution_count == _get_execution_count():
            call_between_cells(callback)
        else:  # Run All is in progress: do not delay it
            call_later(max(delay, 0.5), callback, is_needed)

    execution_count = _get_execution_count()
    with suppress(RuntimeError):  # outside a kernel there is no event loop to schedule on
        asyncio.get_running_loop().call_later(delay, call_if_idle)


def call_between_cells(callback: Callable[[], None]) -> None:
    """Call `callback` now, or as soon as no cell is running.

    It waits for the lock, because polling would rarely find it free during another thread's
    prefetch, but only briefly at a time, so that other widgets' messages are handled meanwhile.
    """
    if not RENDER_LOCK.acquire(timeout=LOCK_TIMEOUT_SECONDS):
        asyncio.get_running_loop().call_soon(call_between_cells, callback)
        return
    try:
        callback()
    finally:
        RENDER_LOCK.release()


def _get_execution_count() -> int:
    return getattr(get_ipython(), "execution_count", 0)
