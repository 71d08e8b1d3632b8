"""Run the `jupyter-book` entry point without its banners. Its script need not be on PATH."""

import io
from contextlib import redirect_stdout
from importlib.metadata import entry_points

with redirect_stdout(io.StringIO()):  # progress, warnings and errors go to stderr
    entry_points(group="console_scripts")["jupyter-book"].load()()
