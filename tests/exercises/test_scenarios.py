import pytest

from linreg_core.exceptions import QuestionError
from linreg_core.exercises import Ask, Scenario, between
from tests.exercises.factories import create_question


def test_questions_share_variant_cache():
    calls = []
    scenario = Scenario(book={"x": 2}, values={"slow": lambda x: calls.append(x) or x})
    variant = scenario.create_variant()
    for _ in range(2):
        create_question(scenario=scenario, asks=[Ask("y", "", lambda slow: slow)]).compute_key(
            variant
        )
    assert calls == [2]


@pytest.mark.parametrize(
    ("draw", "expected"),
    [({"y": [1]}, "`book` has no value"), ({"x": between(3, 1, 0.5)}, "at least one value")],
)
def test_scenario_rejects_invalid_draw(draw, expected):
    with pytest.raises(QuestionError, match=expected):
        Scenario(book={"x": 2}, draw=draw)
