"""Storage of a reader's variants, so that they outlast the kernel."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from linreg_core.exercises.scenarios import Scenario, Variant
from linreg_core.fileio.atomic import write_atomically

DIRECTORY_NAME = ".linreg-practice"
FORMAT_VERSION = 1


def find_store_directory() -> Path | None:
    """Return the store's path in the working directory, or None if nothing is to be stored.

    Under pytest there is none, because nbval runs the lessons in the author's own directory.
    `linreg refresh` and the site build run them in an empty one.
    """
    with suppress(OSError):  # the working directory was deleted
        if "PYTEST_VERSION" not in os.environ:
            return Path.cwd() / DIRECTORY_NAME
    return None


class VariantStore:
    """Variants by key, in memory and in `directory`.

    Each key has its own file, so two kernels never overwrite each other's other keys. A key is
    read only once, so another kernel cannot change the numbers that this one has shown.
    """

    def __init__(self, directory: Path | None) -> None:
        self._directory = directory
        self._variants: dict[str, Variant | None] = {}

    def load_variant(self, key: str, scenario: Scenario) -> Variant | None:
        """Return the variant at `key`, or None if its file is missing, corrupt or outdated."""
        if key not in self._variants:
            self._variants[key] = self._read_variant(key, scenario)
        return self._variants[key]

    def save_variant(self, key: str, variant: Variant) -> bool:
        """Store `variant` at `key`, and return whether a later session is sure to find it."""
        self._variants[key] = variant
        if self._directory is None:
            return False
        content = json.dumps({"version": FORMAT_VERSION, "parameters": variant.parameters})
        try:
            write_atomically(self._directory / f"{key}.json", content)
        except OSError:
            return False
        return "google.colab" not in sys.modules  # Colab discards its disk with the runtime

    def _read_variant(self, key: str, scenario: Scenario) -> Variant | None:
        if self._directory is None:
            return None
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
            content = json.loads((self._directory / f"{key}.json").read_bytes())
            if content["version"] == FORMAT_VERSION:
                return _restore_variant(content["parameters"], scenario)
        return None


def _restore_variant(stored: dict[str, Any], scenario: Scenario) -> Variant:
    """Look up each stored value in `scenario`. Raise ValueError if it could not have drawn one."""
    parameters = {}
    for name, book_value in scenario.book.items():
        choices = [book_value] if stored[name] == book_value else scenario.draw.get(name, ())
        parameters[name] = choices[choices.index(stored[name])]
    return scenario.create_variant(parameters)
