"""The page on which JupyterLab opens. It is not part of the site."""

import re
from pathlib import Path

from linreg_core.lessons.discovery import START_PAGE_PATH, list_lessons
from linreg_core.lessons.execution import parse_notebook

LESSON_LIST_HEADING = "## The lessons\n"


def render_start_page(root: Path) -> str:
    """Return the start page with a current list of lessons, which is its last section.

    Parameters
    ----------
    root : Path
        The directory that contains ``notebooks/``.

    Returns
    -------
    str
        The page's Markdown.
    """
    text = (root / START_PAGE_PATH).read_text(encoding="utf-8")
    items = (f"- [{p.name[:2]} {_read_title(p)}]({p.name})\n" for p in list_lessons(root))
    return f"{text.partition(LESSON_LIST_HEADING)[0]}{LESSON_LIST_HEADING}\n{''.join(items)}"


def _read_title(path: Path) -> str:
    cells = parse_notebook(path.read_bytes(), path.stem).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    return match[1] if (match := re.search(r"(?m)^# (.+)", prose)) else path.stem
