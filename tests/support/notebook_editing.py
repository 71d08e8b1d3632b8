"""Editing and running cells of the notebook that is open in JupyterLab."""

from playwright.sync_api import Locator, Page

_RUN_CELL = """([index, source]) => {
    const notebook = jupyterapp.shell.currentWidget.content, cells = notebook.model.sharedModel;
    if (index == null) index = cells.addCell({cell_type: 'code', source}) && cells.cells.length - 1;
    else cells.getCell(index).setSource(source);
    notebook.activeCellIndex = index;
    window.cellRun = jupyterapp.commands.execute('notebook:run-cell');
    return index }"""


def run_cell(page: Page, source: str, index: int | None = None, wait: bool = True) -> Locator:
    """Run `source` in place of the cell at `index`, or in a new last cell, and return that cell."""
    index = page.evaluate(_RUN_CELL, [index, source])
    if wait:
        page.evaluate("async () => { await cellRun }")
    return page.locator(".jp-Notebook:visible .jp-Cell").nth(index)
