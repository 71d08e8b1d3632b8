import pytest

from linreg_core.exceptions import QuestionError
from linreg_core.exercises import Scenario
from linreg_core.exercises.placeholders import fill_placeholders, name_parameters


def test_placeholders_are_typeset_for_prose_math_and_code():
    variant = Scenario(book={"my_x": -1234.5, "p": 0.25}).create_variant()
    text = r"<<my_x>>, $\frac{<<my_x:,.0f>>}{<<p:.0%>>}$, `f(<<my_x>>)`, \$<<[p, 2][1:][0]>>"
    assert (
        fill_placeholders(text, variant) == r"−1234.5, $\frac{-1{,}234}{25\%}$, `f(-1234.5)`, \$2"
    )
    assert name_parameters("<<my_x>>, $a<<my_x>>$") == r"`my_x`, $a\mathtt{my\_x}$"


def test_fill_placeholders_rejects_format_that_does_not_fit_value():
    with pytest.raises(QuestionError, match="<<p:d>> cannot format 0.25"):
        fill_placeholders("<<p:d>>", Scenario(book={"p": 0.25}).create_variant())
