"""The student's copy of the lessons. tests/install covers upgrades of an installed wheel."""

import hashlib
import json
import re

import nbformat
import pytest

from linreg_core.lessons.discovery import START_PAGE_PATH, list_lessons
from linreg_core.lessons.sync import MANIFEST_NAME, sync_lessons
from tests.support import ROOT

LESSON, NEW_VERSION = "notebooks/01_one.ipynb", "notebooks/01_one.new.ipynb"


@pytest.fixture
def student_directory(tmp_path):
    return tmp_path / "student"


@pytest.fixture
def sync_version(tmp_path, student_directory):
    """sync_version(content) syncs a book with that one lesson, and returns the messages."""

    def sync_content(content):
        (tmp_path / "notebooks").mkdir(exist_ok=True)
        (tmp_path / LESSON).write_bytes(content)
        return " ".join(sync_lessons(tmp_path, student_directory))

    return sync_content


def read_notebooks(directory):
    paths = directory.glob("notebooks/*")
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def test_sync_updates_unmodified_copy(sync_version, student_directory):
    assert "Copied 1" in sync_version(b"first")
    assert sync_version(b"first") == ""
    assert "Updated 1" in sync_version(b"second")
    assert read_notebooks(student_directory) == {LESSON: b"second"}


def test_sync_keeps_modified_copy_and_writes_new_version_once(sync_version, student_directory):
    sync_version(b"first")
    (student_directory / LESSON).write_bytes(b"edited")
    assert sync_version(b"first") == ""
    assert read_notebooks(student_directory) == {LESSON: b"edited"}
    assert "01_one.new.ipynb" in sync_version(b"second")
    assert read_notebooks(student_directory) == {LESSON: b"edited", NEW_VERSION: b"second"}
    (student_directory / NEW_VERSION).unlink()
    assert sync_version(b"second") == ""
    assert read_notebooks(student_directory) == {LESSON: b"edited"}


def test_sync_keeps_modified_new_version(sync_version, student_directory):
    sync_version(b"first")
    (student_directory / LESSON).write_bytes(b"edited")
    sync_version(b"second")
    (student_directory / NEW_VERSION).write_bytes(b"also edited")
    sync_version(b"third")
    assert read_notebooks(student_directory) == {
        LESSON: b"edited",
        NEW_VERSION: b"also edited",
        "notebooks/01_one.new-2.ipynb": b"third",
    }


@pytest.mark.parametrize("manifest", [None, b"", b"{", b"7", b"\xff"])
def test_sync_replaces_nothing_without_valid_manifest(sync_version, student_directory, manifest):
    sync_version(b"first")
    (student_directory / MANIFEST_NAME).unlink()
    if manifest is not None:
        (student_directory / MANIFEST_NAME).write_bytes(manifest)
    sync_version(b"second")
    assert read_notebooks(student_directory) == {LESSON: b"first", NEW_VERSION: b"second"}


def test_manifest_keeps_its_released_format(sync_version, student_directory):
    sync_version(b"first")
    manifest = json.loads((student_directory / ".linreg-copies.json").read_bytes())
    assert manifest == {LESSON: hashlib.sha256(b"first").hexdigest()}


def test_sync_restores_deleted_copy(sync_version, student_directory):
    sync_version(b"first")
    (student_directory / LESSON).unlink()
    sync_version(b"first")
    assert read_notebooks(student_directory) == {LESSON: b"first"}


def test_sync_skips_question_bank_and_bytecode(sync_version, student_directory, tmp_path):
    for name in ("index.md", "questions/a.py", "questions/__pycache__/a.pyc", "__pycache__/b.pyc"):
        (tmp_path / "book" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "book" / name).touch()
    sync_version(b"first")
    assert [path.name for path in (student_directory / "book").iterdir()] == ["index.md"]


def test_links_in_copied_lessons_and_start_page_resolve(student_directory):
    list(sync_lessons(ROOT, student_directory))
    sources = [c.source for p in list_lessons(student_directory) for c in nbformat.read(p, 4).cells]
    sources.append((student_directory / START_PAGE_PATH).read_text(encoding="utf-8"))
    links = set(re.findall(r"\]\(([\w./]+\.(?:ipynb|md))[#)]", "\n".join(sources)))
    assert len(links) > 5
    assert [link for link in links if not (student_directory / "notebooks" / link).exists()] == []
