"""Run the code on the page "The same calls elsewhere", and compare results of the same name."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
from numpy.testing import assert_allclose

from linreg_core import add_constant
from tests.estimators.data import make_panel
from tests.support import ROOT

PAGE_PATH = ROOT / "book" / "reference" / "other_libraries.md"
CODE_BLOCKS = dict(
    re.findall(r"(?ms)^## (\S+)\n\n```\w+\n(.*?)^```", PAGE_PATH.read_text(encoding="utf-8"))
)
panel = make_panel()
DATA = pd.DataFrame(
    {
        "y": panel.y,
        "x1": panel.Z[:, 0],
        "x2": panel.Z[:, 1],
        "w": panel.w,
        "firm": panel.firm,
        "month": panel.month,
    }
)


def run_code_block(library):
    Z = DATA[["x1", "x2"]]
    variables = {"data": DATA, "X": add_constant(Z), "Z": Z, "y": DATA.y}
    exec(CODE_BLOCKS[library], variables)
    return variables


def find_shared_names(library):
    package_names, library_names = (
        re.findall(r"(?m)^(\w+) (?:=|<-) ", CODE_BLOCKS[key]) for key in ("linreg_core", library)
    )
    names = [name for name in library_names if name in package_names]
    assert len(names) >= 3
    return names


@pytest.mark.parametrize("library", ["statsmodels", "linearmodels", "scikit-learn"])
def test_python_examples_agree_with_package(library):
    expected, actual = run_code_block("linreg_core"), run_code_block(library)
    for name in find_shared_names(library):
        assert_allclose(actual[name], expected[name], err_msg=name)


def test_r_example_agrees_with_package(tmp_path):
    imports = ";".join(re.findall(r"library\(\w+\)", CODE_BLOCKS["R"]))
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", imports]).returncode:
        pytest.skip("R, with sandwich, plm and glmnet, is not installed")
    names = find_shared_names("R")
    print_calls = [f'cat(format(as.vector({name}), digits = 15), "\\n")' for name in names]
    script = "\n".join(['data <- read.csv("data.csv")', CODE_BLOCKS["R"], *print_calls])
    DATA.to_csv(tmp_path / "data.csv", index=False, encoding="utf-8")
    (tmp_path / "page.R").write_text(script, encoding="utf-8")
    output = subprocess.check_output(["Rscript", "page.R"], cwd=tmp_path, encoding="utf-8")
    expected = run_code_block("linreg_core")
    for name, line in zip(names, output.splitlines(), strict=True):
        assert_allclose(list(map(float, line.split())), expected[name], rtol=1e-6, err_msg=name)
