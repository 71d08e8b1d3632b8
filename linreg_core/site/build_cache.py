"""The files in `_build` that record what it was built from: stamps and the environment record."""

import json
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from linreg_core.fileio.atomic import write_atomically
from linreg_core.site.fingerprints import compute_digest

# A stamp is a file that holds one fingerprint. These record the builder that started a directory,
# and the inputs from which it was completed.
BUILDER_STAMP, COMPLETION_STAMP = ".builder", ".built"


def read_stamp(path: Path) -> str | None:
    """Read a stamp.

    Parameters
    ----------
    path : Path
        The stamp file.

    Returns
    -------
    str or None
        Its fingerprint, or None if it does not exist.
    """
    return path.read_text(encoding="utf-8") if path.exists() else None


def update_environment_record(build_directory: Path) -> str:
    """Record the versions of Python and of the installed packages.

    Parameters
    ----------
    build_directory : Path
        The directory that holds ``environment.json``.

    Returns
    -------
    str
        An id that changes when a recorded package is removed or changes version. Adding a package
        keeps the id, because ``run.py lab`` must not invalidate the site.
    """
    installed = [package.metadata for package in metadata.distributions()]
    # Reversed, so that of two installations the one that Python imports is recorded.
    versions = {"Python": sys.version} | {m["Name"]: m["Version"] for m in reversed(installed)}
    path, environment_id = build_directory / "environment.json", compute_digest(repr(versions))
    with suppress(FileNotFoundError, ValueError):
        recorded_id, recorded_versions = json.loads(path.read_bytes())
        if recorded_versions == versions:
            return recorded_id
        if recorded_versions.items() <= versions.items():
            environment_id = recorded_id
    write_atomically(path, json.dumps([environment_id, versions]))
    return environment_id
