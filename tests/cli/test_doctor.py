"""Each check of `linreg doctor`, in an environment that fails it."""

import json
import os
import shutil
import sys
import sysconfig

import pytest
from jupyter_core import paths

from linreg_core.cli import main
from linreg_core.lessons import environment_check
from tests.support.environment import JUPYTER_DATA_DIRECTORY, VirtualEnvironment

WIDGET_MANAGER = "@jupyter-widgets/jupyterlab-manager"


@pytest.fixture(autouse=True)
def user_directory(tmp_path, monkeypatch):
    """The user's Jupyter directory, which takes precedence over the interpreter's."""
    for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


@pytest.fixture
def run_doctor(monkeypatch, capsys):
    """run_doctor(*packages) returns the exit status and output. Each package check is slow."""
    all_packages = environment_check.PACKAGES

    def run_command(*packages):
        monkeypatch.setattr(
            environment_check, "PACKAGES", {name: all_packages[name] for name in packages}
        )
        return main(["doctor"]), capsys.readouterr().out

    return run_command


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def assert_one_problem(result, *phrases):
    status, output = result
    assert (status, output.count("PROBLEM")) == (1, 1), output
    for phrase in phrases:
        assert phrase in output.partition("PROBLEM")[2]


def test_doctor_accepts_working_environment(run_doctor):
    status, output = run_doctor(*environment_check.PACKAGES)
    assert (status, output.count("\nok ")) == (0, 8), output
    assert "Run All Cells" in output


@pytest.mark.parametrize("name", environment_check.PACKAGES)
def test_doctor_reports_missing_package(run_doctor, monkeypatch, name):
    monkeypatch.setitem(sys.modules, name, None)
    assert_one_problem(
        run_doctor(name), f"{name} is not installed", f"{environment_check.INSTALL_COMMAND} {name}"
    )


@pytest.mark.parametrize(
    ("name", "source", "phrase"),
    [
        ("anywidget", "import missing_dependency", "No module named 'missing_dependency'"),
        ("jupyterlab", "__version__ = '3.6.8'", "need JupyterLab 4, and this is 3.6.8"),
    ],
)
def test_doctor_reports_broken_or_outdated_package(
    run_doctor, user_directory, monkeypatch, name, source, phrase
):
    write_file(user_directory / f"{name}.py", source)
    monkeypatch.setenv("PYTHONPATH", str(user_directory))
    assert_one_problem(run_doctor(name), phrase, f"{environment_check.INSTALL_COMMAND} --upgrade")


def test_doctor_reports_kernel_of_another_interpreter(run_doctor, user_directory):
    python = VirtualEnvironment(user_directory / "other").python
    write_file(
        user_directory / "kernels/python3/kernel.json",
        {"argv": [str(python), "-m", "ipykernel_launcher"]},
    )
    assert_one_problem(run_doctor(), f"{python}, which is another Python", "ipykernel install")


@pytest.mark.parametrize(
    ("spec", "phrase"),
    [({"argv": ["deleted-python"]}, "does not start"), ("{", "no usable kernel")],
)
def test_doctor_reports_kernel_that_cannot_start(run_doctor, user_directory, spec, phrase):
    write_file(user_directory / "kernels/python3/kernel.json", spec)
    assert_one_problem(run_doctor(), phrase, "linreg lab")


@pytest.mark.parametrize("name", environment_check.EXTENSIONS)
def test_doctor_reports_missing_extension(run_doctor, user_directory, monkeypatch, name):
    for installed in set(environment_check.EXTENSIONS) - {name}:
        (user_directory / "labextensions" / installed).mkdir(parents=True)
        shutil.copy(
            JUPYTER_DATA_DIRECTORY / "labextensions" / installed / "package.json",
            user_directory / "labextensions" / installed,
        )
    monkeypatch.setattr(paths, "ENV_JUPYTER_PATH", [])
    monkeypatch.setattr(paths, "SYSTEM_JUPYTER_PATH", [])
    assert_one_problem(
        run_doctor(), f"{name} is missing", f"--no-deps {environment_check.EXTENSIONS[name][0]}"
    )


@pytest.mark.parametrize("name", [*environment_check.EXTENSIONS, f"{WIDGET_MANAGER}:plugin"])
def test_doctor_reports_disabled_extension(run_doctor, user_directory, name):
    write_file(user_directory / "labconfig/page_config.json", {"disabledExtensions": {name: True}})
    assert_one_problem(run_doctor(), "is disabled", f"labextension enable {name}")


def test_doctor_reports_outdated_extension_that_shadows_current_one(run_doctor, user_directory):
    package = json.loads(
        (JUPYTER_DATA_DIRECTORY / "labextensions" / WIDGET_MANAGER / "package.json").read_bytes()
    )
    write_file(
        user_directory / "labextensions" / WIDGET_MANAGER / "package.json",
        package | {"version": "3.1.1"},
    )
    assert_one_problem(run_doctor(), "3.1.1, too old", f"Delete {user_directory}")


def test_doctor_notes_another_jupyterlab_on_path(run_doctor, user_directory, monkeypatch):
    script = user_directory / ("jupyter-lab.exe" if os.name == "nt" else "jupyter-lab")
    script.touch(0o755)
    monkeypatch.setenv("PATH", str(user_directory))
    assert 'Typing "jupyter lab" starts' in run_doctor()[1]
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"))
    assert "Typing" not in run_doctor()[1]
