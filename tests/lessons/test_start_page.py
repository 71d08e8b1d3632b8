"""The start page's list of lessons. tests/browser/test_jupyterlab_session.py opens the page."""

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from linreg_core.cli import main
from linreg_core.lessons.discovery import START_PAGE_PATH
from linreg_core.lessons.start_page import render_start_page
from tests.support import ROOT


def test_start_page_lists_current_lessons():
    stored = (ROOT / START_PAGE_PATH).read_text(encoding="utf-8")
    assert stored == render_start_page(ROOT), "Run: linreg refresh"


def test_refresh_replaces_only_the_list_of_lessons(tmp_path, monkeypatch):
    for name in ("notebooks", "linreg_core"):
        (tmp_path / name).mkdir()
    (tmp_path / "_toc.yml").touch()
    (tmp_path / START_PAGE_PATH).write_bytes(
        b"Welcome.\n\n## The lessons\n\n1. [Old](01_a.ipynb)\n"
    )
    for name, prose in {
        "00_a": "# Means\n\nProse.",
        "01_b": "No title.",
        "Untitled": "# A",
    }.items():
        notebook = new_notebook(cells=[new_markdown_cell(prose)])
        nbformat.write(notebook, tmp_path / f"notebooks/{name}.ipynb")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("linreg_core.cli.refresh.refresh_lesson", lambda path: None)
    assert main(["refresh", "01"]) == 0
    assert (tmp_path / START_PAGE_PATH).read_text(encoding="utf-8") == (
        "Welcome.\n\n## The lessons\n\n- [00 Means](00_a.ipynb)\n- [01 01_b](01_b.ipynb)\n"
    )
