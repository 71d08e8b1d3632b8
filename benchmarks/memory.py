"""Growth of a kernel's resident memory under prolonged use of an explorer."""

from collections.abc import Iterator

import nbformat
from nbformat.v4 import new_code_cell

from benchmarks.report import BenchmarkResult
from linreg_core.lessons.discovery import find_book_root
from linreg_core.lessons.execution import execute_notebook

PRINT_MEMORY_SOURCE = """
import gc, psutil
gc.collect()
print("resident", psutil.Process().memory_info().rss / 1e6)
"""
MOVE_SLIDER_SOURCE = """
from linreg_core.explorer.widget import _OPEN_WIDGETS
(widget,) = _OPEN_WIDGETS.values()
for move in range(2500):
    widget.sliders[0].track.index = move * 7 % 25
    if move % 100 == 0:
        widget.resample()
"""
MIN_RATIO = 0.95  # The allocator alone changes resident memory by a few percent.


def run_suite() -> Iterator[BenchmarkResult]:
    """Run each workload twice in one kernel, and compare the resident memory after each pass."""
    path = find_book_root() / "notebooks" / "02_collinearity.ipynb"
    notebook = nbformat.read(path, as_version=4)
    lesson_sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    (explorer_source,) = (source for source in lesson_sources if "@explore(" in source)
    for name, baseline_name, workload in [
        ("5,000 moves, with 50 new samples", "after 2,500", [MOVE_SLIDER_SOURCE]),
        ("An explorer's cell run 100 times", "after 50", [explorer_source] * 50),
    ]:
        sources = lesson_sources + [*workload, PRINT_MEMORY_SOURCE] * 2
        notebook.cells = [new_code_cell(source) for source in sources]
        execute_notebook(notebook, path.stem)
        midpoint_memory, final_memory = (
            float(cell.outputs[0].text.split()[1])
            for cell in notebook.cells
            if cell.source == PRINT_MEMORY_SOURCE
        )
        yield BenchmarkResult(
            name, final_memory, baseline_name, midpoint_memory, MIN_RATIO, unit="MB"
        )
