"""Locating the book's sources and its lesson notebooks."""

import re
from collections.abc import Sequence
from pathlib import Path

from linreg_core.exceptions import LessonError
from linreg_core.paths import PACKAGE_DIRECTORY, PACKAGED_BOOK_DIRECTORY

START_PAGE_PATH = "notebooks/START_HERE.md"  # the lab extension opens a file of this name rendered


def find_checkout() -> Path | None:
    """Find the checkout of the repository that is in use.

    Returns
    -------
    Path or None
        The working directory or the package's parent, whichever is first to be a checkout.
    """
    for directory in (Path.cwd(), PACKAGE_DIRECTORY.parent):
        if all((directory / name).exists() for name in ("_toc.yml", "notebooks", "linreg_core")):
            return directory
    return None


def find_book_root() -> Path:
    """Find the directory that contains ``_toc.yml``, ``book/`` and ``notebooks/``.

    Returns
    -------
    Path
        The checkout if there is one, otherwise the copy inside the installed package.
    """
    return find_checkout() or PACKAGED_BOOK_DIRECTORY


def list_lessons(root: Path) -> list[Path]:
    """List the numbered notebooks, ignoring any other notebook that a reader has created.

    Parameters
    ----------
    root : Path
        The directory that contains ``notebooks/``.

    Returns
    -------
    list of Path
        The lessons, in reading order.
    """
    paths = (root / "notebooks").iterdir()
    return sorted(path for path in paths if re.fullmatch(r"\d\d_\w+\.ipynb", path.name))


def select_lessons(root: Path, names: Sequence[str]) -> list[Path]:
    """Select lessons by the prefixes of their file names.

    Parameters
    ----------
    root : Path
        The directory that contains ``notebooks/``.
    names : sequence of str
        Prefixes, such as "02", or paths of lessons. If empty, every lesson is selected.

    Returns
    -------
    list of Path
        The matching lessons, in reading order.

    Raises
    ------
    LessonError
        If a name matches no lesson.
    """
    paths, prefixes = list_lessons(root), tuple(Path(name).stem for name in names)
    for prefix in prefixes:
        if not any(path.stem.startswith(prefix) for path in paths):
            raise LessonError(f"No lesson in {root / 'notebooks'} starts with {prefix!r}.")
    return [path for path in paths if path.stem.startswith(prefixes or "")]
