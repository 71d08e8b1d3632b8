"""Parsing the pages of the built site, in the order of the table of contents."""

import json
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup, Tag
from sphinx_external_toc.parsing import parse_toc_yaml


@dataclass(frozen=True)
class Chapter:
    """One page of the built site.

    Attributes
    ----------
    part : str
        The caption of its part in the table of contents.
    path : Path
        The HTML file.
    page : BeautifulSoup
        The parsed file, without its permalinks.
    """

    part: str
    path: Path
    page: BeautifulSoup

    @property
    def article(self) -> Tag:
        """The main content, without the theme's navigation."""
        return self.page.select("article.bd-article")[0]

    @property
    def title(self) -> str:
        """The text of the first heading."""
        return self.article.select("h1")[0].get_text()


def read_chapters(root: Path, site_directory: Path) -> list[Chapter]:
    """Parse the pages that the table of contents lists.

    Parameters
    ----------
    root : Path
        The directory that contains ``_toc.yml``.
    site_directory : Path
        The built site.

    Returns
    -------
    list of Chapter
        The pages, in reading order.
    """
    toc = parse_toc_yaml(root / "_toc.yml")

    def read_subtree(docname: str, part: str) -> list[Chapter]:
        path = site_directory.resolve() / f"{docname}.html"
        page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
        for permalink in page.find_all("a", class_="headerlink"):
            permalink.decompose()
        chapters = [Chapter(part, path, page)]
        for subtree in toc[docname].subtrees:
            for child in subtree.files():
                chapters += read_subtree(child, subtree.caption or part)
        return chapters

    return read_subtree(toc.root.docname, "")


@dataclass(frozen=True)
class SliderControl:
    """A slider, as parsed from a page.

    Attributes
    ----------
    name : str
        The parameter that it sets.
    label : str
        Its visible label.
    readouts : list of str
        The formatted value at each stop.
    initial_index : int
        The stop at which the page opens.
    """

    name: str
    label: str
    readouts: list[str]
    initial_index: int


def parse_sliders(figure: Tag) -> list[SliderControl]:
    """Parse the sliders of a figure.

    Parameters
    ----------
    figure : Tag
        A ``figure`` element, or its ``.controls``.

    Returns
    -------
    list of SliderControl
        An explorer's sliders. A static figure has none.
    """
    return [
        SliderControl(
            str(control["name"]),
            label.get_text(),
            json.loads(str(control["data-readouts"])),
            int(str(control["value"])),
        )
        for label, control in zip(figure.select("label"), figure.select("input"), strict=True)
    ]
