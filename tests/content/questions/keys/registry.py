"""Reference solutions: each answers a question from its prompt, without the bank's solver.

Every module in `references/` is imported. Decorate a function there with `@register(question_id)`:

- Number: it takes the scenario's parameters or data by name, and returns the answers in the order
  of `asks`.
- Code: it has the signature of the model function, and is run on the question's `calls`.
- Choice: it takes parameters or data by name, and maps a phrase of each option that it evaluates
  to whether that option is true.
"""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Reference:
    solve: Callable
    is_slow: bool  # if so, the default test uses the book's parameters and one draw only


_REFERENCES = {}


def register(question_id, *, is_slow=False):
    def add_reference(solve):
        if question_id in _REFERENCES:
            raise ValueError(f"Question {question_id!r} already has a reference solution.")
        _REFERENCES[question_id] = Reference(solve, is_slow)
        return solve

    return add_reference


def load_references():
    for path in sorted(Path(__file__).with_name("references").glob("*.py")):
        importlib.import_module(f"{__package__}.references.{path.stem}")
    return _REFERENCES
