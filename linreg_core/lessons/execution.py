"""Executing lessons in parallel, each in a new kernel, and storing their outputs."""

import os
import re
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from linreg_core.exceptions import LessonError, LinregError
from linreg_core.exercises.notebook_cells import write_questions
from linreg_core.fileio.atomic import write_atomically
from linreg_core.lessons.stills import create_still

CELL_TIMEOUT_SECONDS = 900
MAX_KERNELS = 6  # each uses a few hundred MB

# Lessons run in parallel, so BLAS threads within one would only compete for the cores.
SINGLE_THREAD_ENVIRONMENT = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"
)

# The metadata of a stored lesson. It has nothing that depends on the author's installation.
NOTEBOOK_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "file_extension": ".py", "pygments_lexer": "ipython3"},
}


def parse_notebook(content: bytes, name: str) -> nbformat.NotebookNode:
    """Parse the content of an ``.ipynb`` file.

    Parameters
    ----------
    content : bytes
        JSON, encoded in UTF-8.
    name : str
        The lesson's name, for the error message.

    Returns
    -------
    NotebookNode
        The notebook, in format 4.

    Raises
    ------
    LessonError
        If ``content`` is not a notebook.
    """
    try:
        return nbformat.reads(content.decode(), as_version=4)
    except (ValueError, nbformat.ValidationError) as error:
        raise LessonError(f"{name} is not a valid notebook: {error}") from None


def list_outputs(
    notebook: nbformat.NotebookNode,
) -> list[tuple[nbformat.NotebookNode, nbformat.NotebookNode]]:
    """List the outputs of a notebook, in order.

    Parameters
    ----------
    notebook : NotebookNode
        An executed notebook.

    Returns
    -------
    list of (NotebookNode, NotebookNode)
        A ``(cell, output)`` pair for each output.
    """
    return [(cell, output) for cell in notebook.cells for output in cell.get("outputs", [])]


def execute_notebook(
    notebook: nbformat.NotebookNode, name: str, environment: dict[str, str] | None = None
) -> None:
    """Execute a notebook in a new kernel of this interpreter, in a temporary directory.

    Parameters
    ----------
    notebook : NotebookNode
        The notebook. Its outputs are replaced in place.
    name : str
        The lesson's name, for error messages.
    environment : dict of str to str, optional
        Additional environment variables for the kernel.

    Raises
    ------
    LessonError
        If a cell raises, times out or writes to stderr, or the kernel dies.
    """
    import matplotlib.font_manager  # noqa: F401  # build the font cache, or the kernel would warn

    client = NotebookClient(
        notebook,
        # With no kernel directories, the only kernel spec is that of this interpreter.
        km=AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[])),
        timeout=CELL_TIMEOUT_SECONDS,
        record_timing=False,
        coalesce_streams=True,
        store_widget_state=False,
        extra_arguments=["--log-level=ERROR"],
    )
    variables = {**os.environ, **SINGLE_THREAD_ENVIRONMENT, **(environment or {})}
    with tempfile.TemporaryDirectory() as temp_directory:
        try:
            client.execute(cleanup_kc=True, cwd=temp_directory, env=variables)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            traceback = re.sub(r"\x1b\[[\d;]*m", "", str(error))  # without ANSI colour codes
            raise LessonError(f"{name} failed.\n{traceback}") from None
    for cell, output in list_outputs(notebook):
        if output.get("name") == "stderr":
            raise LessonError(f"{name} emitted a warning.\n{cell.source}\n-----\n{output.text}")


def refresh_lesson(path: Path) -> None:
    """Rewrite a lesson with its current questions and the text and stills of a new run.

    Parameters
    ----------
    path : Path
        The notebook. It is left unchanged if a cell fails.
    """
    notebook = parse_notebook(path.read_bytes(), path.stem)
    stored_bundles = (output.get("data", {}) for _, output in list_outputs(notebook))
    previous_stills = [data["image/png"] for data in stored_bundles if "image/png" in data]
    write_questions(notebook)
    execute_notebook(notebook, path.stem)
    notebook.metadata = nbformat.from_dict(NOTEBOOK_METADATA)
    for _, output in list_outputs(notebook):
        if "data" in output:
            data = {k: v for k, v in output.data.items() if k.startswith("text/")}
            if "image/png" in output.data:
                data["image/png"] = create_still(output, previous_stills)
            else:
                output.metadata = {}
            output.data = data
    write_atomically(path, nbformat.writes(notebook) + "\n")


def process_lessons(paths: Sequence[Path], task: Callable[[Path], None]) -> None:
    """Apply a task to each lesson in parallel, and print the progress to stderr.

    Parameters
    ----------
    paths : sequence of Path
        The notebooks.
    task : callable
        Called with each path, in a worker thread.

    Raises
    ------
    LessonError
        After all tasks have finished, with the message of every ``LinregError`` that they raised.
    """

    def time_task(path: Path) -> float:
        start = time.perf_counter()
        task(path)
        return time.perf_counter() - start

    failures = []
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_KERNELS))
    try:
        names = {pool.submit(time_task, path): path.stem for path in paths}
        for count, future in enumerate(as_completed(names), 1):
            try:
                status = f"{future.result():.0f} s"
            except LinregError as error:
                status = "failed"
                failures.append(str(error))
            print(f"[{count}/{len(paths)}] {names[future]}: {status}", file=sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        raise LessonError("\n\n".join(failures))
