import pytest

from linreg_core.exceptions import QuestionError
from linreg_core.exercises import Ask, Bug, Choice, Code, Mistake, Option
from tests.exercises.factories import create_question

DOUBLE_X = Ask("twice", "Twice x", lambda x: 2 * x)
PAIR_MODEL = "def f(x):\n    'A pair.'\n    return x, 2 * x"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"asks": [DOUBLE_X], "prompt": "<<twice>>"}, "only parameters"),
        ({"asks": [DOUBLE_X], "stars": 4}, "stars"),
        ({"asks": [DOUBLE_X, DOUBLE_X]}, "distinct names"),
        ({"asks": [Ask("y", "", lambda: 1, [Mistake("right", lambda: 2, "")])]}, "for mistakes"),
        ({"asks": []}, "asks whose names are identifiers"),
        ({"kind": Choice, "options": [Option("a", ""), Option("b", "")]}, "one right option"),
        ({"kind": Code, "model": "", "calls": ["f(x)"]}, "docstring"),
        ({"kind": Code, "model": "def f(x):\n    return x", "calls": ["f(x)"]}, "docstring"),
        (
            {
                "kind": Code,
                "model": "def f(x):\n    'Same.'\n    return x",
                "calls": ["f(x)"],
                "bugs": [Bug("typo", "y", "z", "")],
            },
            "exactly once",
        ),
        *(
            ({"kind": Code, "model": PAIR_MODEL, "calls": ["f(x)"], "outputs": names}, "in outputs")
            for names in (["a"], ["a", "a"], "ab")
        ),
    ],
)
def test_invalid_definition_error_names_question(fields, expected):
    with pytest.raises(QuestionError, match=f"'custom' needs .*{expected}"):
        create_question(**fields)


def test_outputs_default_to_variables_of_return_statement():
    assert create_question(Code, model=PAIR_MODEL, calls=["f(x)"]).outputs == ["x", "result[1]"]
