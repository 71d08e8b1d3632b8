"""Rules on the package's structure that import-linter cannot express."""

import ast
from collections import Counter

from tests.support import ROOT

PACKAGE = ROOT / "linreg_core"
TREES = {path: ast.parse(path.read_bytes()) for path in sorted(PACKAGE.rglob("*.py"))}


def find_duplicates(names):
    return sorted(name for name, count in Counter(names).items() if count > 1)


def find_files(predicate):
    """Return the package's files that have a syntax node for which `predicate` holds."""
    paths = [path for path, tree in TREES.items() if any(map(predicate, ast.walk(tree)))]
    return [path.relative_to(PACKAGE).as_posix() for path in paths]


def test_module_names_are_unique():
    """A module in cli is exempt, because it is named after its command."""
    names = [p.stem for p in TREES if not p.stem.startswith("__") and p.parent.name != "cli"]
    assert len(names) > 100
    assert find_duplicates(names) == []


def test_class_names_are_unique():
    nodes = [node for tree in TREES.values() for node in ast.walk(tree)]
    assert find_duplicates(node.name for node in nodes if isinstance(node, ast.ClassDef)) == []


def test_no_plain_value_error_is_raised():
    def is_value_error_call(node):
        return isinstance(node, ast.Call) and ast.unparse(node.func) == "ValueError"

    assert find_files(is_value_error_call) == []


def test_only_one_module_imports_jinja():
    def is_jinja_import(node):
        return isinstance(node, ast.Import | ast.ImportFrom) and "jinja2" in ast.unparse(node)

    assert find_files(is_jinja_import) == ["templating.py"]


def test_tests_do_not_import_the_benchmarks():
    for path in (ROOT / "tests").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not ast.unparse(node).split()[1].startswith("benchmarks"), path
