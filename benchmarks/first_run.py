"""Time from a fresh clone with empty caches to the first HTTP response, against release 0.1.0.

Both clones are started by Python 3.13, the latest that 0.1.0 accepts. It must be on PATH as
python3.13. Python 3.14 should be installed too, or its download is timed.
"""

import os
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.report import BenchmarkResult
from linreg_core.lessons.discovery import find_book_root

BASELINE_COMMIT = "91ba9b8"
CACHE_VARIABLES = ["PIP_CACHE_DIR", "UV_CACHE_DIR", "MPLCONFIGDIR", "JUPYTER_CONFIG_DIR"]
TIMEOUT_SECONDS = 900


def measure_first_run(commit: str, arguments: list[str], url_path: str) -> float:
    """Return the seconds that ``run.py`` takes to serve ``url_path`` in a clone of ``commit``."""
    with socket.socket() as port_socket:
        port_socket.bind(("127.0.0.1", 0))
        port = port_socket.getsockname()[1]
    url = f"http://127.0.0.1:{port}/{url_path}"
    interpreter = subprocess.check_output(
        ["python3.13", "-c", "import sys; print(sys.executable)"], text=True
    ).strip()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with tempfile.TemporaryDirectory() as temp_directory:
        clone = Path(temp_directory, "book")
        subprocess.run(["git", "clone", "-q", "--no-checkout", find_book_root(), clone], check=True)
        subprocess.run(["git", "checkout", "-q", commit], cwd=clone, check=True)
        cache_paths = {name: str(Path(temp_directory, name)) for name in CACHE_VARIABLES}
        start = time.perf_counter()
        process = psutil.Popen(
            [interpreter, "run.py", *arguments, "--no-browser", f"--port={port}"],
            cwd=clone,
            env={**os.environ, **cache_paths, "PYTHONDONTWRITEBYTECODE": ""},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        try:
            while process.poll() is None and time.perf_counter() - start < TIMEOUT_SECONDS:
                with suppress(OSError), opener.open(url, timeout=60):
                    return time.perf_counter() - start
                time.sleep(0.1)
            raise RuntimeError(
                f"run.py {' '.join(arguments)} at commit {commit} exited, or timed out after "
                f"{TIMEOUT_SECONDS} s, before it served {url}."
            )
        finally:
            with suppress(psutil.NoSuchProcess):
                process_tree = [process, *process.children(recursive=True)]
                for member in process_tree:
                    member.kill()
                psutil.wait_procs(process_tree, timeout=10)


def run_suite() -> Iterator[BenchmarkResult]:
    """Compare the first run of JupyterLab and of the site at HEAD with ``BASELINE_COMMIT``."""
    for name, arguments, url_path, min_ratio in [
        ("`python run.py lab`", ["lab", "--IdentityProvider.token=t"], "lab?token=t", 4),
        ("`python run.py`", ["serve"], "book/index.html", 2),
    ]:
        seconds = measure_first_run("HEAD", arguments, url_path)
        baseline_seconds = measure_first_run(BASELINE_COMMIT, arguments, url_path)
        yield BenchmarkResult(name, seconds, "release 0.1.0", baseline_seconds, min_ratio)
