"""The error handling and start-up cost of the `linreg` command."""

import subprocess
import sys
from unittest import mock

import pytest

from linreg_core.cli import COMMANDS, main
from linreg_core.exceptions import BuildError


@pytest.fixture
def run_failing_command(monkeypatch):
    """run_failing_command(error) runs a subcommand that raises it, and returns the exit status."""

    def run_command(error):
        monkeypatch.setattr("linreg_core.cli.build.run", mock.Mock(side_effect=error))
        return main(["build"])

    return run_command


def run_main_without(modules, *argv):
    """Run `linreg` in a new interpreter, in which `modules` appear not to be installed."""
    script = f"""
import sys

class MissingModuleFinder:
    def find_spec(name, path, target=None):
        if name in {modules!r}:
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, MissingModuleFinder)
from linreg_core.cli import main
sys.exit(main({argv!r}))
"""
    return subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("error", [BuildError("Invalid input."), OSError("The disk is full.")])
def test_user_error_prints_one_line(run_failing_command, capsys, error):
    assert run_failing_command(error) == 1
    assert capsys.readouterr() == ("", f"linreg build: {error}\n")


@pytest.mark.parametrize("error", [ValueError("a bug"), ModuleNotFoundError(name="misspelled")])
def test_unexpected_error_keeps_its_traceback(run_failing_command, error):
    with pytest.raises(type(error)) as raised:
        run_failing_command(error)
    assert raised.value is error


def test_keyboard_interrupt_exits_silently(run_failing_command, capsys):
    assert run_failing_command(KeyboardInterrupt) == 130
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("command", "modules", "extra"),
    [
        ("pdf", ["playwright", "pypdf"], "site"),
        ("figures", ["bs4", "sphinx_external_toc"], "html"),
        ("refresh", ["jupyter_client", "nbclient"], "kernel"),
    ],
)
def test_missing_extra_prints_one_line(command, modules, extra):
    result = run_main_without(modules, command, "--help")
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert line.startswith(f"linreg {command}: ") and line.endswith(f'pip install ".[{extra}]"')


def test_lab_without_jupyterlab_prints_one_line(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "jupyterlab", None)
    assert main(["lab", "--version"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("linreg lab: jupyterlab is not installed")


def test_serve_rejects_port_out_of_range(capsys):
    assert main(["serve", "--port", "65536"]) == 1
    assert "between 0 and 65535, got 65536" in capsys.readouterr().err


def test_help_does_not_import_numpy():
    command = [sys.executable, "-X", "importtime", "-m", "linreg_core", "--help"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert all(name in result.stdout for name in COMMANDS)
    assert "linreg_core.cli" in result.stderr and "numpy" not in result.stderr
