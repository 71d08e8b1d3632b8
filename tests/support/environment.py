"""A virtual environment that shares this one's packages, and so needs no network."""

import json
import os
import socket
import subprocess
import sys
import sysconfig
import time
import urllib.request
import venv
from contextlib import contextmanager, suppress
from pathlib import Path

ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
JUPYTER_DATA_DIRECTORY = Path(sys.prefix, "share", "jupyter")


class VirtualEnvironment:
    def __init__(self, directory):
        venv.create(directory, symlinks=os.name != "nt")
        self.site_packages, self.scripts_directory = (
            Path(sysconfig.get_path(name, "venv", {"base": str(directory)}))
            for name in ("purelib", "scripts")
        )
        self.python = self.scripts_directory / "python"
        # The .pth files of an appended directory are not read, so the checkout is not importable.
        statement = f"import sys; sys.path.append({sysconfig.get_path('purelib')!a})"
        (self.site_packages / "shared.pth").write_text(statement, encoding="ascii")
        self.variables = {
            **{name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
            **dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"], str(directory / "jupyter")),
            "JUPYTERLAB_DIR": str(JUPYTER_DATA_DIRECTORY / "lab"),
            **ASCII_LOCALE,
        }

    def install_package(self, *arguments):
        offline_flags = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
        command = [self.python, "-X", "utf8", "-m", "pip", "install", "--no-compile"]
        run_command(
            [*command, *offline_flags, *arguments],
            cwd=self.scripts_directory,
            env=self.variables | {"LC_ALL": ""},
        )

    def run_linreg(self, working_directory, *arguments):
        command = [self.scripts_directory / "linreg", *arguments]
        return run_command(command, cwd=working_directory, env=self.variables)


def run_command(command, **options):
    """Run a command, assert that it succeeds, and return its stdout."""
    result = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", timeout=600, **options
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@contextmanager
def start_linreg_lab(linreg_command, **options):
    """Start `linreg lab`, and yield `send_request(path, body=None)`, which returns the response."""
    with socket.socket() as temp_socket:
        temp_socket.bind(("127.0.0.1", 0))
        port = temp_socket.getsockname()[1]
    arguments = ["--no-browser", "--ip", "127.0.0.1", "--port", str(port), "--port-retries=0"]
    command = [*linreg_command, "lab", *arguments, "--IdentityProvider.token=test"]
    process = subprocess.Popen(command, **options)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.addheaders = [("Authorization", "token test")]

    def is_listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
            return True
        return False

    try:
        deadline = time.monotonic() + 120
        while not is_listening():
            assert process.poll() is None, "JupyterLab exited during start-up"
            assert time.monotonic() < deadline, "JupyterLab did not start before the timeout"
            time.sleep(0.1)
        yield lambda path, body=None: opener.open(f"http://127.0.0.1:{port}/{path}", body, 60)
    finally:
        process.terminate()
        process.wait(60)
    assert not is_listening(), "JupyterLab is still running after linreg lab exited"


def fetch_cells(send_request, path):
    """Fetch the cells of a notebook from a running JupyterLab."""
    return json.load(send_request(f"api/contents/{path}"))["content"]["cells"]
