"""Load a lesson's explorers without running the lesson."""

import ast
import contextlib
import io
import re
from functools import cache

import nbformat

from linreg_core.lessons.discovery import list_lessons
from tests.support import ROOT


def list_code_cells(path):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


# The path of each explorer's lesson, by "NN-name".
EXPLORER_PATHS = {
    f"{path.name[:2]}-{node.name}": path
    for path in list_lessons(ROOT)
    for source in list_code_cells(path)
    for node in ast.parse(source).body
    if any(ast.unparse(d).startswith("explore(") for d in getattr(node, "decorator_list", ()))
}


@cache
def load_explorer(key):
    """Run the cell of the explorer "NN-name", after only the imports and functions above it.

    An explorer that reads a variable of an earlier cell therefore raises NameError.
    """
    path, name, namespace = EXPLORER_PATHS[key], key[3:], {"__name__": "__main__"}
    for source in list_code_cells(path):
        if "@explore(" in source and f"\ndef {name}(" in source:
            with contextlib.redirect_stdout(io.StringIO()):
                exec(source, namespace)
            return namespace[name]
        for node in ast.parse(source).body:
            is_helper = isinstance(node, ast.FunctionDef) and "explore(" not in ast.unparse(node)
            if is_helper or isinstance(node, ast.Import | ast.ImportFrom):
                with contextlib.suppress(NameError):  # a default that is a variable of the lesson
                    exec(ast.unparse(node), namespace)
    raise KeyError(key)


def parse_numbers(caption):
    """Return the numbers in a caption, in order. A percentage is returned as written."""
    pattern = r"(?<![\w.])−?\d[\d,]*(?:\.\d+)?(?:e[-+−]?\d+)?"
    return [float(n.replace("−", "-").replace(",", "")) for n in re.findall(pattern, caption)]
