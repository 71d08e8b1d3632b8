"""Time to execute each lesson in a new kernel, widgets included, against a notebook of imports."""

import os
from collections.abc import Iterator
from functools import partial

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.measurement import measure_wall_time
from benchmarks.report import BenchmarkResult
from linreg_core.lessons.discovery import find_book_root, list_lessons
from linreg_core.lessons.execution import SINGLE_THREAD_ENVIRONMENT, execute_notebook

# One thread per core, as in a reader's kernel.
MULTITHREAD_ENVIRONMENT = dict.fromkeys(SINGLE_THREAD_ENVIRONMENT, str(os.cpu_count()))


def run_suite() -> Iterator[BenchmarkResult]:
    """Compare each lesson with a notebook that only imports NumPy, SciPy and matplotlib."""
    baseline = new_notebook(cells=[new_code_cell("import numpy, scipy, matplotlib.pyplot")])
    baseline_seconds = measure_wall_time(
        partial(execute_notebook, baseline, "the baseline", MULTITHREAD_ENVIRONMENT), repeats=3
    )
    for path in list_lessons(find_book_root()):
        notebook = nbformat.read(path, as_version=4)
        seconds = measure_wall_time(
            partial(execute_notebook, notebook, path.stem, MULTITHREAD_ENVIRONMENT), repeats=2
        )
        yield BenchmarkResult(
            f"Run All, {path.stem}", seconds, "imports alone", baseline_seconds, 1 / 5
        )
