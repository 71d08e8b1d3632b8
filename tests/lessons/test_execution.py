"""Executing lessons, and storing their outputs."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from linreg_core.exceptions import LessonError
from linreg_core.lessons.execution import (
    NOTEBOOK_METADATA,
    execute_notebook,
    process_lessons,
    refresh_lesson,
)


def write_lesson(path, code):
    nbformat.write(new_notebook(cells=[new_code_cell(code)]), path)
    return path


def test_execute_notebook_rejects_warning():
    notebook = new_notebook(cells=[new_code_cell("import warnings; warnings.warn('deprecated')")])
    with pytest.raises(LessonError, match="(?s)01_a emitted a warning.*deprecated"):
        execute_notebook(notebook, "01_a")


# Each run draws a different image, within the tolerance for differences between platforms.
FIGURE_CODE = """
import io, pathlib
from PIL import Image

with pathlib.Path({counter!r}).open("ab") as counter:
    counter.write(b".")
    Image.new("L", (8, 8), 4 * counter.tell()).save(png := io.BytesIO(), "png")
bundle = {{"text/plain": "A figure", "image/png": png.getvalue(), "application/json": {{}}}}
display(bundle, raw=True)
"""


def test_refresh_stores_text_and_still_and_keeps_unchanged_still(tmp_path):
    code = FIGURE_CODE.format(counter=str(tmp_path / "counter"))
    refresh_lesson(path := write_lesson(tmp_path / "01_a.ipynb", code))
    notebook, content = nbformat.read(path, as_version=4), path.read_bytes()
    assert set(notebook.cells[0].outputs[0].data) == {"text/plain", "image/png"}
    assert notebook.metadata == NOTEBOOK_METADATA
    refresh_lesson(path)
    assert path.read_bytes() == content


def test_refresh_reports_every_failure_and_leaves_files_unchanged(tmp_path):
    write_lesson(tmp_path / "01_a.ipynb", "1 / 0")
    invalid = {"02_truncated": b"{", "03_binary": b"\xff", "04_no_cells": b'{"nbformat": 4}'}
    for name, content in invalid.items():
        (tmp_path / f"{name}.ipynb").write_bytes(content)
    expected = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(LessonError, match="ZeroDivisionError") as raised:
        process_lessons(list(expected), refresh_lesson)
    for name in invalid:
        assert f"{name} is not a valid notebook" in str(raised.value)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == expected


def test_process_lessons_propagates_unexpected_error(tmp_path):
    with pytest.raises(ValueError, match="invalid literal") as raised:
        process_lessons([tmp_path / "01_a.ipynb"], lambda path: int(path.stem))
    assert not isinstance(raised.value, LessonError)
