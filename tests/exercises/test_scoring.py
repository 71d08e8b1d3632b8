import pytest

from linreg_core.exercises import Ask
from linreg_core.exercises.bank import find_question
from linreg_core.exercises.scoring import RIGHT, WRONG, classify_answer, mark_answer
from tests.exercises.factories import create_question


def test_percent_question_classifies_fraction():
    target = create_question(asks=[Ask("y", "", lambda x: 10 * x, percent=True)]).book_key["y"]
    assert classify_answer(target, 0.2) == "fraction"


@pytest.mark.parametrize(("value", "rounded"), [(0.875, 0.87), (0.875, 0.88), (0.825, 0.83)])
def test_tie_may_be_rounded_either_way(value, rounded):
    target = {"value": value, "abs": 0.005, "rel": 0, "percent": False, "mistakes": {}}
    assert classify_answer(target, rounded) == RIGHT


@pytest.mark.parametrize(
    "malformed", [None, "x", [], [[None]], {"a": 1}, float("nan"), True, [["c"]]]
)
@pytest.mark.parametrize("question_id", ["review-2", "collinearity-negative", "purging-both-sides"])
def test_mark_answer_classifies_malformed_value_as_wrong(question_id, malformed):
    key = find_question(question_id).book_key
    assert {verdict.outcome for verdict in mark_answer(key, dict.fromkeys(key, malformed), {})} == {
        WRONG
    }
