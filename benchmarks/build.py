"""Time of ``linreg build`` on a copy of the book: clean, with no change, and after one edit."""

import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import nbformat

from benchmarks.measurement import measure_wall_time, run_python
from benchmarks.report import BenchmarkResult
from linreg_core.lessons.discovery import find_book_root, list_lessons
from linreg_core.lessons.execution import execute_notebook
from linreg_core.protocol import FRAMES_VARIABLE


def edit_first_cell(path: Path, cell_type: str) -> None:
    """Append a line to the first cell of type ``cell_type`` in the notebook at ``path``."""
    notebook = nbformat.read(path, as_version=4)
    cell = next(cell for cell in notebook.cells if cell.cell_type == cell_type)
    cell.source += "\n\nprint()" if cell_type == "code" else "\n\nOne more sentence."
    nbformat.write(notebook, path)


def run_suite() -> Iterator[BenchmarkResult]:
    """Compare a clean build with serial execution of the lessons, and rebuilds with that build."""
    with tempfile.TemporaryDirectory() as temp_directory:
        root = Path(temp_directory)
        for name in ("book", "notebooks", "linreg_core"):
            shutil.copytree(find_book_root() / name, root / name)
        for name in ("_config.yml", "_toc.yml"):
            shutil.copy(find_book_root() / name, root)
        (root / "frames").mkdir()
        environment = {FRAMES_VARIABLE: str(root / "frames")}
        lesson_seconds = {
            path: measure_wall_time(
                partial(execute_notebook, nbformat.read(path, as_version=4), path.stem, environment)
            )
            for path in list_lessons(root)
        }

        run_build = partial(run_python, "-m", "linreg_core", "build", cwd=root)
        clean_seconds, serial_seconds = measure_wall_time(run_build), sum(lesson_seconds.values())
        yield BenchmarkResult(
            "Clean build", clean_seconds, "the lessons executed serially", serial_seconds, 1
        )
        megabytes = sum(path.stat().st_size for path in (root / "_build/html").rglob("*")) / 1e6
        yield BenchmarkResult("The site on disk", megabytes, "the limit", 100, 1, unit="MB")
        seconds = measure_wall_time(run_build, repeats=3)
        yield BenchmarkResult("No change", seconds, "clean build", clean_seconds, 30)

        lessons = sorted(lesson_seconds, key=lesson_seconds.__getitem__)
        for name, path, cell_type in [
            ("Prose edited", lessons[-1], "markdown"),
            ("Code edited, median lesson", lessons[len(lessons) // 2], "code"),
            ("Code edited, slowest lesson", lessons[-1], "code"),
        ]:
            edit_first_cell(path, cell_type)
            seconds = measure_wall_time(run_build)
            yield BenchmarkResult(
                f"{name} ({path.name[:2]})", seconds, "clean build", clean_seconds, 8
            )
