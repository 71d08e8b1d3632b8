"""Running JupyterLab on the lessons, with this interpreter as its kernel."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from linreg_core.fileio.text_table import MAX_TABLE_BYTES
from linreg_core.lessons.discovery import START_PAGE_PATH

# Contains a python3 kernel spec for the server's own interpreter, and the book's lab extension.
# Each shadows any other of its name.
JUPYTER_DATA_DIRECTORY = Path(__file__).resolve().with_name("jupyter")


def run_lab_server(root_directory: Path, options: list[str]) -> int:
    """Run JupyterLab in a child process until it exits.

    Parameters
    ----------
    root_directory : Path
        The directory to serve, which contains ``notebooks/``.
    options : list of str
        JupyterLab's command-line options. They override the defaults that are set here.

    Returns
    -------
    int
        The exit status of the server.
    """
    settings = {
        "--ServerApp.root_dir": root_directory,
        "--LabApp.default_url": f"/lab/tree/{START_PAGE_PATH}",
        # The server silently drops a longer message. An upload that exceeds MAX_TABLE_BYTES must
        # reach the kernel, which rejects it with an explanation.
        "--ServerApp.tornado_settings": {"websocket_max_message_size": 2 * MAX_TABLE_BYTES},
    }
    overridden = {option.partition("=")[0] for option in options}
    defaults = [f"{name}={value}" for name, value in settings.items() if name not in overridden]
    search_path = filter(None, [str(JUPYTER_DATA_DIRECTORY), os.environ.get("JUPYTER_PATH")])
    server = subprocess.Popen(
        # With -P, a student's random.py in the working directory cannot shadow the standard one.
        [sys.executable, "-P", "-m", "jupyterlab", "--allow-root", *defaults, *options],
        env={**os.environ, "PYTHONUTF8": "1", "JUPYTER_PATH": os.pathsep.join(search_path)},
    )
    signal.signal(signal.SIGINT, lambda *_: None)  # the server gets Ctrl+C too, and asks to confirm
    signal.signal(signal.SIGTERM, lambda *_: server.terminate())
    return server.wait()
