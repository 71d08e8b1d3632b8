"""The site's pages, and helpers that open them."""

from contextlib import contextmanager

from linreg_core.lessons.discovery import list_lessons
from tests.support import ROOT
from tests.support.jupyterlab import is_local_url

DESKTOP = {"width": 1400, "height": 1000}
LESSONS = [f"notebooks/{path.stem}" for path in list_lessons(ROOT)]
PAGES = [
    *sorted(p.relative_to(ROOT).with_suffix("").as_posix() for p in (ROOT / "book").rglob("*.md")),
    *LESSONS,
]


def count_explorers(name):
    source = next((ROOT / name).parent.glob(f"{name.rpartition('/')[2]}.*"))
    text = source.read_text(encoding="utf-8")
    return text.count('"@explore(') + text.startswith("# Linear Models under Stress")


@contextmanager
def open_page(browser, strict=True, **options):
    """Yield a page that must request no other host and, if `strict`, log no script error."""
    errors = []
    with browser.new_context(**{"viewport": DESKTOP} | options) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("request", lambda r: is_local_url(r.url) or errors.append(f"requested {r.url}"))
        if strict:
            page.on("pageerror", lambda error: errors.append(f"{page.url}: {error}"))
            page.on(
                "console", lambda m: m.type == "error" and errors.append(f"{m.text} {m.location}")
            )
        yield page
    assert errors == []


def load_page(page, url):
    """Navigate to `url` and wait until MathJax has finished."""
    page.goto(url)
    page.evaluate("async () => { await window.MathJax?.startup?.promise }")
    return page


def expand_dropdowns(page):
    """Expand every hint, solution and hidden code cell."""
    page.evaluate(
        """() => {
        document.querySelectorAll('.toggle-hidden > .admonition-title').forEach(e => e.click());
        document.querySelectorAll('article details').forEach(e => e.open = true) }"""
    )
