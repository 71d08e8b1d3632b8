"""Updating a student's copy of the lessons without overwriting their changes."""

import hashlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path

from linreg_core.fileio.atomic import write_atomically
from linreg_core.lessons.discovery import START_PAGE_PATH, list_lessons

# A stored format: {relative path: SHA-256 of the book's version at the last sync}.
MANIFEST_NAME = ".linreg-copies.json"


def sync_lessons(root: Path, output_directory: Path) -> Iterator[str]:
    """Copy the lessons, the start page and the pages that they link to into a student's directory.

    A missing file is copied and an unmodified one is updated. A modified one is kept, and the
    book's new version is written beside it, once. Writes are atomic, because a partial file
    could not be told from a modified one.

    Parameters
    ----------
    root : Path
        The directory that contains ``book/`` and ``notebooks/``.
    output_directory : Path
        The student's directory.

    Yields
    ------
    str
        A message for each conflict, then the counts of copied and updated files.
    """
    manifest = _read_manifest(output_directory / MANIFEST_NAME)
    copied_count = updated_count = 0
    for source in [*list_lessons(root), *root.glob(START_PAGE_PATH), *_list_page_files(root)]:
        name, content = source.relative_to(root).as_posix(), source.read_bytes()
        target, digest = output_directory / name, hashlib.sha256(content).hexdigest()
        if not target.exists():
            write_atomically(target, content)
            copied_count += 1
        elif manifest.get(name) != digest and (existing := target.read_bytes()) != content:
            if hashlib.sha256(existing).hexdigest() == manifest.get(name):
                write_atomically(target, content)
                updated_count += 1
            else:
                new_path = _find_conflict_path(target, content)
                write_atomically(new_path, content)
                yield f"Kept your {name}. The book's new version is beside it: {new_path.name}"
        manifest[name] = digest
    write_atomically(output_directory / MANIFEST_NAME, json.dumps(manifest, indent=1))
    if copied_count:
        yield f"Copied {copied_count} of the book's files to {output_directory}"
    if updated_count:
        yield f"Updated {updated_count} of the book's files that you had not changed"


def _read_manifest(path: Path) -> dict[str, str]:
    """Read the manifest. If it is missing or corrupt, every differing file counts as modified."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


def _list_page_files(root: Path) -> list[Path]:
    """List the files of `book/` except the question bank, which a kernel loads from the package."""
    return [
        path
        for path in (root / "book").rglob("*")
        if path.is_file()
        and not path.is_relative_to(root / "book" / "questions")
        and "__pycache__" not in path.relative_to(root).parts
    ]


def _find_conflict_path(target: Path, content: bytes) -> Path:
    """Find the first of NAME.new, NAME.new-2, ... that is absent or already holds `content`.

    The student may have modified an earlier one too.
    """
    suffixes = itertools.chain(["new"], (f"new-{number}" for number in itertools.count(2)))
    candidates = (target.with_stem(f"{target.stem}.{suffix}") for suffix in suffixes)
    return next(path for path in candidates if not path.exists() or path.read_bytes() == content)
