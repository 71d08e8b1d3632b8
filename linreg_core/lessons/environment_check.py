"""Checks of what the sliders need: packages, a kernel that has them, and JupyterLab extensions.

Jupyter is imported inside the functions, because its absence is one of the problems to report.
"""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

TIMEOUT_SECONDS = 60
PYTHON = f'"{sys.executable}"' if " " in sys.executable else sys.executable
INSTALL_COMMAND = f"{PYTHON} -m pip install" if find_spec("pip") else f"uv pip install -p {PYTHON}"
REINSTALL_REMEDY = f"Run: {INSTALL_COMMAND} --upgrade --force-reinstall --no-deps"
LAB_REMEDY = "Start JupyterLab with: linreg lab"

# Each required package, and the symptom of its absence.
PACKAGES = {
    "jupyterlab": "the lessons cannot be opened",
    "ipykernel": "no cell can run",
    "ipywidgets": "there are no sliders",
    "anywidget": "a slider cannot update its figure",
}
# Each required extension, the package that installs it, and the symptom of its absence.
EXTENSIONS = {
    "@jupyter-widgets/jupyterlab-manager": ("jupyterlab_widgets", "figures have no sliders"),
    "anywidget": ("anywidget", "an error is shown in place of a slider's figure"),
    "jupyterlab-myst": ("jupyterlab-myst", "admonitions and solutions show as raw ::: text"),
}


@dataclass(frozen=True)
class EnvironmentCheck:
    """The result of one check.

    Attributes
    ----------
    status : {"ok", "note", "PROBLEM"}
        Only "PROBLEM" is a failure.
    message : str
        What was found.
    remedy : str
        What to do about it, or "".
    """

    status: Literal["ok", "note", "PROBLEM"]
    message: str
    remedy: str = ""


def check_environment() -> Iterator[EnvironmentCheck]:
    """Check this interpreter and its JupyterLab, without changing either.

    Yields
    ------
    EnvironmentCheck
        The result of each check, as it completes.
    """
    yield from (_check_package(name, symptom) for name, symptom in PACKAGES.items())
    if find_spec("jupyterlab"):
        yield _check_kernel()
        yield from _check_extensions()
    path = shutil.which("jupyter-lab")
    if path and Path(path).parent.resolve() not in _get_script_directories():
        message = f'Typing "jupyter lab" starts {path}, which may lack this Python\'s extensions.'
        yield EnvironmentCheck("note", message, LAB_REMEDY)


def _check_package(name: str, symptom: str) -> EnvironmentCheck:
    if not find_spec(name):
        message = f"{name} is not installed, so {symptom}."
        return EnvironmentCheck("PROBLEM", message, f"Run: {INSTALL_COMMAND} {name}")
    succeeded, output = _run_python(sys.executable, f"import {name}; print({name}.__version__)")
    if not succeeded:
        message = f"{name} cannot be imported ({output}), so {symptom}."
        return EnvironmentCheck("PROBLEM", message, f"{REINSTALL_REMEDY} {name}")
    if name == "jupyterlab" and not output.startswith("4."):
        return EnvironmentCheck(
            "PROBLEM",
            f"The lessons need JupyterLab 4, and this is {output}.",
            f'Run: {INSTALL_COMMAND} --upgrade "jupyterlab<5"',
        )
    return EnvironmentCheck("ok", f"{name} {output}")


def _check_kernel() -> EnvironmentCheck:
    """Check the python3 kernel spec that a plain `jupyter lab` would resolve."""
    from jupyter_client import KernelManager, kernelspec

    remedy = f"{LAB_REMEDY}\nor make it this Python: {PYTHON} -m ipykernel install --user"
    try:
        spec = kernelspec.get_kernel_spec("python3")
        python = KernelManager(kernel_name="python3").format_kernel_cmd()[0]
    except (kernelspec.NoSuchKernel, ValueError, IndexError):
        return EnvironmentCheck("PROBLEM", "There is no usable kernel named python3.", remedy)
    succeeded, prefix = _run_python(python, "import sys; print(sys.prefix)")
    if succeeded and Path(prefix).resolve() == Path(sys.prefix).resolve():
        return EnvironmentCheck("ok", "the python3 kernel is this Python")
    reason = "is another Python, with its own packages" if succeeded else "does not start"
    message = f"The python3 kernel in {spec.resource_dir} runs {python}, which {reason}."
    return EnvironmentCheck("PROBLEM", message, remedy)


def _check_extensions() -> Iterator[EnvironmentCheck]:
    """Check each extension in the page configuration that JupyterLab sends to the browser."""
    from jupyter_core.paths import jupyter_path
    from jupyterlab.commands import get_app_dir
    from jupyterlab_server.config import get_federated_extensions, get_page_config

    search_path = jupyter_path("labextensions")
    installed = get_federated_extensions(search_path)
    config = get_page_config(search_path, str(Path(get_app_dir(), "settings")))
    for name, (package, symptom) in EXTENSIONS.items():
        subject, reinstall = f"The lab extension {name}", f"{REINSTALL_REMEDY} {package}"
        if (extension := installed.get(name)) is None:
            yield EnvironmentCheck("PROBLEM", f"{subject} is missing, so {symptom}.", reinstall)
        elif disabled := [e for e in config["disabledExtensions"] if e.partition(":")[0] == name]:
            yield EnvironmentCheck(
                "PROBLEM",
                f"{subject} is disabled, so {symptom}.",
                f"Run: {PYTHON} -m jupyter labextension enable {disabled[0]}",
            )
        elif package == "jupyterlab_widgets" and int(extension["version"].split(".")[0]) < 5:
            yield EnvironmentCheck(
                "PROBLEM",
                f"{subject} is {extension['version']}, too old for JupyterLab 4, so {symptom}.",
                f"Delete {extension['ext_path']}\n{reinstall}",
            )
        else:
            yield EnvironmentCheck("ok", f"lab extension {name} {extension['version']}")


def _get_script_directories() -> set[Path]:
    """Return the directories in which this interpreter installs console scripts."""
    schemes = [sysconfig.get_default_scheme()]
    schemes += [sysconfig.get_preferred_scheme("user")] if site.ENABLE_USER_SITE else []
    return {Path(sysconfig.get_path("scripts", scheme)).resolve() for scheme in schemes}


def _run_python(executable: str, code: str) -> tuple[bool, str]:
    """Run `code` in a subprocess. Return whether it succeeded, and its last line of output."""
    try:
        result = subprocess.run(
            [executable, "-c", code],
            env={**os.environ, "PYTHONUTF8": "1", "PYTHONSAFEPATH": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return False, str(error)
    output = os.fsdecode(result.stderr if result.returncode else result.stdout)
    return result.returncode == 0, output.strip().rpartition("\n")[2]
