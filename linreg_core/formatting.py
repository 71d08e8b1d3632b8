"""Counts, lists, names and numbers, formatted for messages and reports."""

from collections.abc import Iterable


def pluralize(noun: str, count: float) -> str:
    """Return `noun`, with an "s" unless `count` is 1."""
    return noun if count == 1 else f"{noun}s"


def format_count(count: float, noun: str) -> str:
    """Return, for example, '1 row', '1,200 rows' or '2.5 points'."""
    return f"{count:,.15g} {pluralize(noun, count)}"


def format_list(items: Iterable[object], max_items: int = 6) -> str:
    """Return 'a, b and c', or 'a, b and 7 more' if there are more than `max_items`."""
    entries = list(items)
    if len(entries) > max_items:
        entries[max_items - 1 :] = [f"{len(entries) - max_items + 1:,} more"]
    *leading, last = map(str, entries)
    return f"{', '.join(leading)} and {last}" if leading else last


def shorten_middle(text: str, width: int) -> str:
    """Truncate `text` to `width` in the middle: names with one prefix often differ at the end."""
    half = (width - 1) // 2
    return text if len(text) <= width else f"{text[:half]}…{text[-half:]}"


def quote_text(text: object) -> str:
    """Return `text` in quotation marks, on one line of at most 60 characters."""
    return f"“{shorten_middle(' '.join(str(text).split()), 60)}”"


def deduplicate_names(names: Iterable[str]) -> list[str]:
    """Return `names` with a second 'Close' renamed to 'Close (2)'."""
    counts: dict[str, int] = {}
    for base in names:
        name = base
        while name in counts:
            counts[base] += 1
            name = f"{base} ({counts[base]})"
        counts[name] = 1
    return list(counts)


def format_number(value: float) -> str:
    """Return three significant digits, or all digits of a longer integer, with a minus sign."""
    text = f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:#.3g}".removesuffix(".")
    return text.replace("-", "−")


def format_pvalue(pvalue: float) -> str:
    """Return, for example, 'p = 0.32', 'p = 0.041' or 'p < 0.001'."""
    return "p < 0.001" if pvalue < 0.001 else f"p = {pvalue:.{3 if pvalue < 0.1 else 2}f}"
