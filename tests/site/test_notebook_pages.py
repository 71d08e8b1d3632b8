"""Rendering an executed lesson as a page."""

import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from linreg_core.exceptions import LessonError
from linreg_core.site.notebook_pages import render_page_source


def test_page_rejects_figure_without_alternative_text():
    output = new_output("display_data", data={"image/png": ""})
    notebook = new_notebook(cells=[new_code_cell("plt.show()", outputs=[output])])
    with pytest.raises(LessonError, match="alternative text"):
        render_page_source(notebook, "01_a")
