"""A JupyterLab server on the loopback address, and its control from Playwright."""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, urlparse

from playwright.sync_api import Page

LAB_SETTINGS = {
    "docmanager-extension/plugin": {"autosave": False},
    "notebook-extension/tracker": {"windowingMode": "none"},  # keeps every cell in the page
    "apputils-extension/notification": {"fetchNews": "false"},
}
SERVER_SCRIPT = """import pathlib, sys
from linreg_core.lessons.lab_server import run_lab_server
sys.exit(run_lab_server(pathlib.Path(sys.argv[1]), sys.argv[2:]))"""
KERNEL_IS_READY = """() => {
    const kernel = window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel;
    return kernel?.connectionStatus == 'connected' && kernel.status == 'idle' }"""
ALL_CELLS_RAN = """() => jupyterapp.shell.currentWidget.content.widgets.every(({model}) =>
    model.type != 'code' || (model.executionState == 'idle' && model.executionCount))"""


def is_local_url(url: str) -> bool:
    parts = urlparse(url)
    return parts.scheme in ("file", "data", "blob", "about") or parts.hostname == "127.0.0.1"


@contextmanager
def start_lab_server(root: Path) -> Iterator[Callable[[str], str]]:
    """Serve `root` as `linreg lab` does. Yield a function from a notebook's name to its URL."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token = secrets.token_hex(12)
    with tempfile.TemporaryDirectory() as config_directory:
        for plugin, settings in LAB_SETTINGS.items():
            path = Path(
                config_directory, f"lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
            )
            path.parent.mkdir(parents=True)
            path.write_text(json.dumps(settings), encoding="utf-8")
        command = [
            *(sys.executable, "-c", SERVER_SCRIPT, str(root), "--no-browser"),
            *("--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0"),
            f"--IdentityProvider.token={token}",
            *(f"--FileCheckpoints.checkpoint_dir={config_directory}", "--expose-app-in-browser"),
            *("--LabApp.news_url=", "--LabApp.extension_manager=readonly"),
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        ]
        environment = {
            **os.environ,
            "JUPYTER_CONFIG_DIR": config_directory,
            "JUPYTER_DATA_DIR": config_directory,
        }
        server = subprocess.Popen(
            command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        try:
            _wait_for_port(server, port)
            yield lambda name: f"http://127.0.0.1:{port}/lab/tree/{quote(name)}?token={token}&reset"
        finally:
            server.terminate()
            server.wait(60)


def _wait_for_port(server: subprocess.Popen[bytes], port: int) -> None:
    for _ in range(600):
        if server.poll() is not None:
            break
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
            return
        time.sleep(0.2)
    raise RuntimeError("JupyterLab did not start.")


def run_all_cells(page: Page) -> None:
    """Wait for the open notebook's kernel, run every cell, and wait for the last."""
    page.wait_for_function(KERNEL_IS_READY, timeout=120_000)
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
    page.wait_for_function(ALL_CELLS_RAN, timeout=180_000)


def shut_down_kernels(page: Page) -> None:
    """Stop the kernels of the JupyterLab that this page shows."""
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
