"""`linreg doctor`: check the environment that the sliders need."""

import argparse
import sys
import textwrap

from linreg_core.lessons.environment_check import check_environment

FAILURE_ADVICE = "Fix each problem, stop JupyterLab, and start it again with: linreg lab"
SUCCESS_ADVICE = """\
No problem was found. If you still see no sliders:
- Run the cells: Run > Run All Cells. Until then, a lesson shows still pictures.
- If JupyterLab was running when you installed, stop it, start it again and reload the page.
- In the lesson, `import sys; sys.executable` should give the Python named above."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It changes nothing. The exit status is 1 if there is a problem."


def run(args: argparse.Namespace) -> int:
    print(f"Python {sys.version.split()[0]} at {sys.executable}\n")
    has_problem = False
    for check in check_environment():
        has_problem |= check.status == "PROBLEM"
        print(f"{check.status:9}{check.message}")
        if check.remedy:
            print(textwrap.indent(check.remedy, " " * 9))
    print(f"\n{FAILURE_ADVICE if has_problem else SUCCESS_ADVICE}")
    return int(has_problem)
