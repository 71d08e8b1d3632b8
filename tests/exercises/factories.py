from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from linreg_core.exercises import Number, Scenario
from linreg_core.exercises.bank import find_question
from linreg_core.exercises.notebook_cells import write_questions
from tests.support.functions import define_function

SCENARIO = Scenario(book={"x": 2}, draw={"x": range(3, 9)})


def create_question(kind=Number, **overrides):
    fields = {"stars": 1, "prompt": "<<x>>", "hints": [], "solution": "", "scenario": SCENARIO}
    return kind("custom", "Custom", **fields | overrides)


def create_lesson(*question_ids):
    markers = [new_markdown_cell(f"<!-- question: {id_} -->") for id_ in question_ids]
    notebook = new_notebook(cells=[new_code_cell("1"), *markers, new_markdown_cell("The end.")])
    write_questions(notebook)
    return notebook


# What a student's `ols` does for a covariance that it does not have yet.
UNFINISHED_ENDINGS = {
    "dots": "return ...",
    "None": "pass",
    "ValueError": "raise ValueError(f'Unknown covariance {cov!r}.')",
    "NotImplementedError": "raise NotImplementedError",
    "unbound": "if False: se = 0\n    return beta, se",
    "dots for se": "return beta, ...",
    "None for se": "return beta, None",
    "classical": "return complete(X, y, 'classical')",
}


def create_staged_ols(finished, ending, bug=None):
    """Return an `ols` that has only the covariances in `finished`."""
    complete = find_question("module-ols").get_source(bug).replace("def ols", "def complete")
    source = f"""{complete}

def ols(X, y, cov, lags=None, groups=None):
    beta = complete(X, y, "classical")[0]
    if cov in {finished}:
        return complete(X, y, cov, lags, groups)
    {UNFINISHED_ENDINGS[ending]}
"""
    return define_function(source, "ols")
