"""Which changes invalidate the cached runs and the built site."""

import shutil
from importlib import invalidate_caches

from linreg_core.site import fingerprints
from linreg_core.site.build_cache import update_environment_record
from linreg_core.site.run_cache import RunCache
from tests.support import ROOT


def compute_keys(build_directory):
    """Return the key of one lesson's run, and the site fingerprint."""
    runs = RunCache([ROOT / "notebooks/02_collinearity.ipynb"], build_directory / "runs")
    environment_id = update_environment_record(build_directory)
    site_fingerprint = fingerprints.compute_site_fingerprint(ROOT, environment_id)
    return runs.directories["02_collinearity"].name, site_fingerprint


def test_changed_or_removed_package_invalidates_runs_but_added_one_does_not(tmp_path, monkeypatch):
    def install_package(name, version):
        directory = tmp_path / "packages" / f"{name}.dist-info"
        directory.mkdir(exist_ok=True)
        (directory / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n", "utf-8")
        invalidate_caches()

    (tmp_path / "packages").mkdir()
    monkeypatch.syspath_prepend(tmp_path / "packages")
    history = [compute_keys(tmp_path)]
    install_package("added", 1)
    assert compute_keys(tmp_path) == history[0]
    for name, version in [("added", 2), ("numpy", 9)]:
        install_package(name, version)
        history.append(compute_keys(tmp_path))
    shutil.rmtree(tmp_path / "packages" / "added.dist-info")
    history.append(compute_keys(tmp_path))
    assert len({key for keys in history for key in keys}) == 8


def test_edited_question_invalidates_runs_but_its_bytecode_does_not(tmp_path, monkeypatch):
    assert fingerprints.QUESTIONS_DIRECTORY == ROOT / "book" / "questions"
    bank = shutil.copytree(fingerprints.QUESTIONS_DIRECTORY, tmp_path / "questions")
    monkeypatch.setattr(fingerprints, "QUESTIONS_DIRECTORY", bank)
    original_keys = compute_keys(tmp_path)
    (bank / "__pycache__").mkdir(exist_ok=True)
    (bank / "__pycache__" / "collinearity.pyc").write_bytes(b"bytecode")
    assert compute_keys(tmp_path) == original_keys
    with (bank / "collinearity.py").open("a", encoding="utf-8") as file:
        file.write("QUESTIONS.pop()\n")
    assert set(compute_keys(tmp_path)).isdisjoint(original_keys)
