"""`linreg lab`: open the lessons in this interpreter's JupyterLab."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from linreg_core.lessons.discovery import find_checkout
from linreg_core.lessons.lab_server import run_lab_server
from linreg_core.lessons.sync import sync_lessons
from linreg_core.paths import PACKAGED_BOOK_DIRECTORY


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("options", nargs="*", help="for JupyterLab, such as --port 8890")
    parser.epilog = (
        "Outside a checkout the lessons are first copied to the current directory. "
        "A file that you have changed is never replaced."
    )
    parser.prefix_chars = "+"  # so that JupyterLab's options are parsed as positional arguments
    parser.set_defaults(print_help=parser.print_help)


def run(args: argparse.Namespace) -> int:
    if {"-h", "--help"} & set(args.options):
        args.print_help()
        return 0
    if not find_spec("jupyterlab"):  # importing it takes seconds, and only the server needs it
        raise ModuleNotFoundError(name="jupyterlab")
    if (checkout := find_checkout()) is None:
        for message in sync_lessons(PACKAGED_BOOK_DIRECTORY, Path.cwd()):
            print(message)
    return run_lab_server(checkout or Path.cwd(), args.options)
