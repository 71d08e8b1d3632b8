"""`linreg refresh`: rerun lessons, store their text and stills, and list them on the start page."""

import argparse

from linreg_core.exceptions import LessonError
from linreg_core.fileio.atomic import write_atomically
from linreg_core.lessons.discovery import START_PAGE_PATH, find_checkout, select_lessons
from linreg_core.lessons.execution import process_lessons, refresh_lesson
from linreg_core.lessons.start_page import render_start_page


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("lessons", nargs="*", help="such as 02 or 02_collinearity; default all")


def run(args: argparse.Namespace) -> None:
    if (root := find_checkout()) is None:
        raise LessonError("This command is for authors. Run it in a checkout of the book.")
    process_lessons(select_lessons(root, args.lessons), refresh_lesson)
    if (root / START_PAGE_PATH).exists():
        write_atomically(root / START_PAGE_PATH, render_start_page(root))
