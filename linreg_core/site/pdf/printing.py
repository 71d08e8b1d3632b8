"""Printing the document to PDF with Chromium."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page
from pypdf import PdfReader

from linreg_core.exceptions import BuildError
from linreg_core.site.pdf.document import render_document


def print_editions(
    browser: Browser, root: Path, site_directory: Path, paper_size: str = "a4"
) -> Iterator[tuple[str, bytes]]:
    """Print the book with solutions, then without.

    Parameters
    ----------
    browser : Browser
        A Chromium-based browser.
    root : Path
        The directory that contains ``_toc.yml`` and ``_config.yml``.
    site_directory : Path
        The built site.
    paper_size : {"a4", "letter"}, default "a4"
        The page size.

    Yields
    ------
    (str, bytes)
        The file name and content of each PDF.

    Raises
    ------
    BuildError
        If a formula is invalid or an image cannot be loaded.
    """
    with tempfile.TemporaryDirectory() as temp_directory, browser.new_page() as page:
        path = Path(temp_directory, "book.html")
        path.write_text(render_document(root, site_directory, paper_size), encoding="utf-8")
        page.goto(path.as_uri(), timeout=0)
        if errors := page.evaluate("typesetDocument()"):
            raise BuildError(f"These formulas or images could not be printed: {'; '.join(errors)}")
        yield "linear-models-with-solutions.pdf", _print_pdf(page)
        page.evaluate("removeSolutions()")
        yield "linear-models.pdf", _print_pdf(page)


def _print_pdf(page: Page) -> bytes:
    """Print in two passes. The first gives the page numbers for the table of contents."""
    first_pass = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True)))
    page_numbers = {
        name.lstrip("/"): (first_pass.get_destination_page_number(destination) or 0) + 1
        for name, destination in first_pass.named_destinations.items()
    }
    page.evaluate("pageNumbers => setPageNumbers(pageNumbers)", page_numbers)
    return page.pdf(prefer_css_page_size=True, print_background=True, outline=True, tagged=True)
