"""Set up and run the book with nothing but Python.

python run.py          build the site if needed, and serve it
python run.py lab      open the lessons in JupyterLab
python run.py test     run the tests
python run.py ARGS     linreg ARGS
"""

# Any Python from 3.9 can start this script. The book itself runs on the Python in .venv.

import hashlib
import itertools
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
SCRIPTS, EXE = ("Scripts", ".exe") if os.name == "nt" else ("bin", "")
VENV = ROOT / ".venv"
PYTHON = VENV / SCRIPTS / f"python{EXE}"
UV_VERSION = "0.14.1"
UV_VENV = ROOT / ".uv" / UV_VERSION
UV = UV_VENV / SCRIPTS / f"uv{EXE}"
MINIMUM_PYTHON = (3, 13)

# The extras of pyproject.toml that each command needs.
EXTRAS = {
    **dict.fromkeys(["serve", "build", "figures"], "html"),
    **dict.fromkeys(["lab", "doctor"], "lab"),
    "pdf": "site",
    "test": "dev",
}
DEFAULT_EXTRAS = "kernel,lessons"  # questions and submissions may import what the lessons do

# uv compiles no bytecode, so Python must be allowed to cache what it compiles on first import.
ENVIRONMENT = {**os.environ, "PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": ""}

UV_ERROR = """\
uv could not be installed; the cause is above. Check the network connection and try again.
On Debian and Ubuntu, first install the package python3-venv."""
PYTHON_ERROR = """\
.venv could not be created with Python {version}; the cause is above.
If Python {version} could not be downloaded, install it from https://www.python.org/downloads/
or with your package manager, then run the same command again.
To use Python {minimum} instead, first run: python{minimum} -m venv .venv"""
INSTALL_ERROR = """\
The packages could not be installed; the cause is above. Run the same command to try again,
or delete .venv first to start with an empty environment on Python {version}."""


def run_step(*command: object, cwd: Path = ROOT) -> bool:
    """Run a set-up command with its output shown, and return whether it succeeded."""
    return subprocess.call([str(argument) for argument in command], cwd=cwd, env=ENVIRONMENT) == 0


def install_uv() -> None:
    """Install uv outside .venv, which it has to be able to replace."""
    if UV.exists():
        return
    print(f"Installing uv {UV_VERSION}, the package installer", flush=True)
    pip = [UV.with_name(f"python{EXE}"), "-m", "pip", "--disable-pip-version-check", "--quiet"]
    if not (
        run_step(sys.executable, "-m", "venv", "--clear", UV_VENV)
        and run_step(*pip, "install", "--only-binary=:all:", f"uv=={UV_VERSION}")
    ):
        sys.exit(UV_ERROR)


def has_supported_python() -> bool:
    """Return whether the interpreter of .venv starts and is at least MINIMUM_PYTHON."""
    check = f"import sys; sys.exit(sys.version_info < {MINIMUM_PYTHON})"
    return PYTHON.exists() and run_step(PYTHON, "-c", check)


def create_venv(version: str) -> None:
    """Create .venv. An existing one is renamed, because it may hold the reader's own packages."""
    print(f"Creating .venv with Python {version}", flush=True)
    backups = (ROOT / f".venv-old-{number}" for number in itertools.count(1))
    backup = next(path for path in backups if not path.exists())
    new_venv = ROOT / ".venv-new"
    # Created under another name, so that a failure leaves the existing environment as it was.
    options = ["--quiet", "--no-project", "--clear", "--seed", "--relocatable", "--prompt=.venv"]
    # Run outside ROOT, where pyenv's shims would fail on a .python-version that pyenv lacks.
    if not run_step(UV, "venv", *options, f"--python={version}+gil", new_venv, cwd=ROOT.parent):
        minimum = ".".join(map(str, MINIMUM_PYTHON))
        sys.exit(PYTHON_ERROR.format(version=version, minimum=minimum))
    if VENV.exists():
        VENV.rename(backup)
        print(f"The old .venv cannot run the book. It is kept as {backup.name}, for you to delete.")
        if names := list_unpinned_packages(backup):
            print(f"To add its other packages: {PYTHON.relative_to(ROOT)} -m pip install", *names)
    new_venv.rename(VENV)


def list_unpinned_packages(venv: Path) -> "list[str]":
    """Return the packages that were installed in `venv` by name and are not the book's."""
    requirements = (ROOT / "requirements.txt").read_text(encoding="utf-8")
    pinned = {"pip", *re.findall(r"(?m)^[\w-]+", requirements)}
    names = {
        re.sub(r"[_.]+", "-", marker.parent.name.partition("-")[0].lower())
        for marker in venv.glob("**/site-packages/*.dist-info/REQUESTED")
        if not marker.with_name("direct_url.json").exists()  # else it is not from the index
    }
    return sorted(names - pinned)


def install_packages(extras: str) -> None:
    """Install `extras` into .venv, unless that was done with these pins and at this path."""
    pins = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    fingerprint = hashlib.sha256(pins + os.fsencode(ROOT)).hexdigest().encode()
    stamp = VENV / f"installed-{extras}"
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == fingerprint:
        return
    version = (ROOT / ".python-version").read_text(encoding="utf-8").strip()
    install_uv()
    if not has_supported_python():
        create_venv(version)
    print(f"Installing the packages of linreg-core[{extras}]", flush=True)
    constraints = ["--constraints=requirements.txt", "--build-constraints=requirements.txt"]
    if not run_step(UV, "pip", "install", "--python", PYTHON, *constraints, "-e", f".[{extras}]"):
        sys.exit(INSTALL_ERROR.format(version=version))
    stamp.write_bytes(fingerprint)


def main(argv: "list[str]") -> int:
    command, *arguments = argv or ["serve"]
    if command in ("-h", "--help"):
        print(__doc__, flush=True)
    try:
        install_packages(EXTRAS.get(command, DEFAULT_EXTRAS))
    except OSError as error:
        sys.exit(f"Set-up failed: {error}\nClose any program that uses .venv, and try again.")
    except KeyboardInterrupt:
        return 130
    if command == "test":
        module, directory = ["pytest", "--nbval", "-n", "auto"], ROOT
    else:
        module, directory = ["linreg_core", command], Path.cwd()
    child = subprocess.Popen(
        [str(PYTHON), "-m", *module, *arguments], cwd=directory, env=ENVIRONMENT
    )
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C also reaches the child, which handles it
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
