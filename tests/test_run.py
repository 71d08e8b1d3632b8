"""run.py, in a copy whose installers are recorded instead of run."""

import runpy
import shutil
import signal
import subprocess
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
FIRST_RUN = ["venv for uv", "install uv", "create .venv", "install .[html]"]


def create_file(path, content=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8")
    return path


@pytest.fixture
def script(tmp_path, monkeypatch):
    """The script's globals. A fake interpreter is a file that holds its minor version."""
    root = tmp_path / "Zoë’s book"
    root.mkdir()
    for name in ("run.py", "requirements.txt", "pyproject.toml", ".python-version"):
        shutil.copy(ROOT / name, root)
    script = SimpleNamespace(**runpy.run_path(str(root / "run.py")))
    script.steps, script.children, script.failing_step = [], [], None

    def call(command, cwd, env):
        match command[1:]:
            case ["-c", code]:
                version_info = (3, int(script.PYTHON.read_text(encoding="utf-8")))
                fake_sys = SimpleNamespace(version_info=version_info, exit=int)
                return eval(code.removeprefix("import sys; "), {"sys": fake_sys})
            case ["-m", "venv", *_]:
                step, output = "venv for uv", None
            case ["-m", "pip", *_]:
                step, output = "install uv", (script.UV, "")
            case ["venv", *_, python, directory]:
                interpreter = Path(directory, script.PYTHON.relative_to(script.VENV))
                step, output = "create .venv", (interpreter, python.split(".")[1].split("+")[0])
            case ["pip", "install", *options, requirement]:
                assert "--constraints=requirements.txt" in options
                step, output = f"install {requirement}", None
        script.steps.append(step)
        if output and step != script.failing_step:
            create_file(*output)
        return int(step == script.failing_step)

    def start_child(command, cwd, env):
        script.children.append((command[2:], cwd))
        return SimpleNamespace(wait=lambda: 3)

    monkeypatch.setattr(subprocess, "call", call)
    monkeypatch.setattr(subprocess, "Popen", start_child)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return script


def add_package(script, name, *markers):
    dist_info = script.VENV / "lib/python3/site-packages" / f"{name}-1.0.dist-info"
    for marker in ("METADATA", *markers):
        create_file(dist_info / marker)
    return dist_info


def test_each_extra_is_installed_once_and_exit_status_is_forwarded(script):
    commands = [[], ["lab", "--port", "9"], ["build"], ["test", "-x"], ["lab"]]
    assert [script.main(argv) for argv in commands] == [3] * 5
    assert script.steps == [*FIRST_RUN, "install .[lab]", "install .[dev]"]
    assert script.children[:4] == [
        (["linreg_core", "serve"], Path.cwd()),
        (["linreg_core", "lab", "--port", "9"], Path.cwd()),
        (["linreg_core", "build"], Path.cwd()),
        (["pytest", "--nbval", "-n", "auto", "-x"], script.ROOT),
    ]


def test_venv_gets_the_version_in_the_python_version_file(script):
    create_file(script.ROOT / ".python-version", "3.27\r\n")
    script.main([])
    assert script.PYTHON.read_text(encoding="utf-8") == "27"


@pytest.mark.parametrize("name", ["requirements.txt", "pyproject.toml"])
def test_changed_requirements_are_installed_into_the_same_venv(script, name):
    script.main([])
    create_file(script.ROOT / name, "changed")
    script.main([])
    assert script.steps == [*FIRST_RUN, "install .[html]"]


@pytest.mark.parametrize("minor", ["13", "14", "15"])
def test_existing_venv_on_a_supported_python_keeps_its_packages(script, minor):
    create_file(script.PYTHON, minor)
    package = add_package(script, "seaborn", "REQUESTED")
    script.main([])
    assert "create .venv" not in script.steps
    assert package.exists()


@pytest.mark.parametrize("minor", ["12", None], ids=["too old", "uninstalled"])
def test_unusable_venv_is_renamed_and_its_own_packages_are_listed(script, capsys, minor):
    if minor:
        create_file(script.PYTHON, minor)
    for name in ("Scikit_Learn", "pip", "seaborn", "pandas_datareader"):
        add_package(script, name, "REQUESTED")
    add_package(script, "private", "REQUESTED", "direct_url.json")
    package = add_package(script, "dependency").relative_to(script.VENV)
    earlier_backup = create_file(script.ROOT / ".venv-old-1" / "notes.txt")
    script.main([])
    assert script.steps == FIRST_RUN
    assert "-m pip install pandas-datareader seaborn\n" in capsys.readouterr().out
    assert (script.ROOT / ".venv-old-2" / package).exists()
    assert earlier_backup.exists()


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("venv for uv", "python3-venv"),
        ("install uv", "network connection"),
        ("create .venv", r"If Python 3\.\d+ could not be downloaded, install it from"),
        ("install .[html]", "Run the same command"),
    ],
)
def test_failed_step_says_what_to_do_and_is_retried(script, step, message):
    script.failing_step = step
    with pytest.raises(SystemExit, match=message):
        script.main([])
    assert (script.steps[-1], script.children) == (step, [])
    script.failing_step = None
    assert script.main([]) == 3
    assert script.steps.count(step) == 2


def test_old_venv_stays_in_place_if_python_cannot_be_obtained(script):
    create_file(script.PYTHON, "12")
    script.failing_step = "create .venv"
    with pytest.raises(SystemExit):
        script.main([])
    assert script.PYTHON.read_text(encoding="utf-8") == "12"


def test_help_covers_the_script_and_then_linreg(script, capsys):
    script.main(["--help"])
    assert "python run.py test" in capsys.readouterr().out
    assert script.children == [(["linreg_core", "--help"], Path.cwd())]


def test_script_accepts_exactly_the_pythons_that_the_package_does(script):
    specifier = SpecifierSet(PROJECT["requires-python"])
    for minor in range(9, 30):
        create_file(script.PYTHON, str(minor))
        assert script.has_supported_python() == (f"3.{minor}" in specifier)


def list_requirements(extras):
    names = set()
    for extra in extras:
        for requirement in map(Requirement, PROJECT["optional-dependencies"][extra]):
            is_self = requirement.name == PROJECT["name"]
            names |= list_requirements(requirement.extras) if is_self else {requirement.name}
    return names


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("serve", {"jupyter-book"}),
        ("figures", {"jupyter-book"}),
        ("lab", {"jupyterlab"}),
        ("pdf", {"jupyter-book", "playwright"}),
        ("grade", set()),
        ("test", {"jupyter-book", "jupyterlab", "playwright", "pytest", "mypy"}),
    ],
)
def test_command_installs_only_the_tools_that_it_needs(script, command, expected):
    script.main([command])
    installed = list_requirements(script.steps[-1].removeprefix("install .[")[:-1].split(","))
    assert installed & {"jupyter-book", "jupyterlab", "playwright", "pytest", "mypy"} == expected
    assert {"ipykernel", "statsmodels"} <= installed
