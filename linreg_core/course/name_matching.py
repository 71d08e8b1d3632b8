"""Normalised names, for comparison across systems and for use in file names."""

import re
import unicodedata


def normalize_name(text: str) -> str:
    """Remove case, accents, spaces and punctuation from a name or column header."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())


def create_slug(text: str) -> str:
    """Reduce `text` to at most 40 characters that are valid in a file name on every system."""
    ascii_text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", ascii_text.lower())[:40].strip("-")
