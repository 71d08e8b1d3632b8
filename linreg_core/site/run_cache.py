"""The outputs and frames of executed lessons, cached between builds.

The key of a run is a digest of the lesson's code cells and the kernel fingerprint, so only an edit
to the prose reuses it.
"""

import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

import nbformat

from linreg_core.fileio.atomic import write_atomically
from linreg_core.formatting import format_count
from linreg_core.lessons.execution import execute_notebook, parse_notebook, process_lessons
from linreg_core.protocol import FRAMES_VARIABLE
from linreg_core.site.build_cache import update_environment_record
from linreg_core.site.fingerprints import compute_digest, compute_kernel_fingerprint

OUTPUTS_NAME = "outputs.json"  # written last and atomically, so it marks a complete run


class RunCache:
    """The cached runs of some lessons.

    Parameters
    ----------
    paths : sequence of Path
        The notebooks.
    cache_directory : Path
        The directory of the runs, inside the build directory.

    Attributes
    ----------
    sources : dict of str to bytes
        The content of each notebook, by lesson name.
    directories : dict of str to Path
        The directory of each lesson's current run, ``cache_directory/NAME/KEY``.
    """

    def __init__(self, paths: Sequence[Path], cache_directory: Path) -> None:
        self._paths = paths
        # Read once, because JupyterLab may save a lesson during a build.
        self.sources = {path.stem: path.read_bytes() for path in paths}
        kernel = compute_kernel_fingerprint(update_environment_record(cache_directory.parent))
        self.directories: dict[str, Path] = {}
        for name, source in self.sources.items():
            cells = _list_code_cells(parse_notebook(source, name))
            key = compute_digest(kernel, *(repr((c.source, c.metadata.get("tags"))) for c in cells))
            self.directories[name] = cache_directory.resolve() / name / key

    def execute_stale_lessons(self) -> None:
        """Execute the lessons that have no current run."""
        if stale := [
            p for p in self._paths if not (self.directories[p.stem] / OUTPUTS_NAME).exists()
        ]:
            count = format_count(len(stale), "lesson")
            print(f"Running {count} and drawing every slider stop", file=sys.stderr)
            process_lessons(stale, self._execute_lesson)

    def load_notebook(self, name: str) -> nbformat.NotebookNode:
        """Combine a lesson's current source with its cached outputs.

        Parameters
        ----------
        name : str
            The stem of the notebook's file name.

        Returns
        -------
        NotebookNode
            A new copy, which the caller may modify.
        """
        notebook = parse_notebook(self.sources[name], name)
        outputs = json.loads((self.directories[name] / OUTPUTS_NAME).read_bytes())
        for index, cell in enumerate(_list_code_cells(notebook)):
            cell.outputs, cell.execution_count = nbformat.from_dict(outputs[index]), index + 1
        return notebook

    def _execute_lesson(self, path: Path) -> None:
        """Execute a lesson, and replace its earlier runs."""
        directory = self.directories[path.stem]
        notebook = parse_notebook(self.sources[path.stem], path.stem)
        shutil.rmtree(directory.parent, ignore_errors=True)
        directory.mkdir(parents=True)
        execute_notebook(notebook, path.stem, {FRAMES_VARIABLE: str(directory)})
        outputs = [cell.outputs for cell in _list_code_cells(notebook)]
        write_atomically(directory / OUTPUTS_NAME, json.dumps(outputs))


def _list_code_cells(notebook: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]
