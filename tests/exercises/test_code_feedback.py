"""`check` on functions that are partly written or partly right."""

import re

import numpy as np
import pytest

from linreg_core.exercises import Code, data
from linreg_core.exercises.bank import find_question, load_all_questions
from tests.exercises.factories import UNFINISHED_ENDINGS, create_staged_ols
from tests.support.functions import define_function

OLS = find_question("module-ols")
BUGS = {bug.name: bug for bug in OLS.bugs}
CLASSICAL_BUGS = {"one-at-a-time", "variances", "s2-over-n"}
MULTIPLE_CALL_QUESTIONS = {
    id_: q for id_, q in load_all_questions().items() if isinstance(q, Code) and len(q.calls) > 1
}
fit_ols = OLS.compile_function()


def list_symbols(feedback):
    return "".join(re.findall("[✓✗·]", feedback))


def list_named_bugs(feedback):
    return [name for name, message in OLS.messages["ols"].items() if message in feedback]


@pytest.mark.parametrize("ending", UNFINISHED_ENDINGS)
@pytest.mark.parametrize("bug_name", [None, *BUGS])
def test_classical_branch_is_marked_alone(ending, bug_name, get_feedback):
    feedback = get_feedback(OLS.id, create_staged_ols(["classical"], ending, BUGS.get(bug_name)))
    if bug_name == "one-at-a-time" and ending.endswith("for se"):
        assert list_symbols(feedback) == "✗✗✗✗"  # every call returns the wrong beta
    else:
        assert list_symbols(feedback) == ("✗···" if bug_name in CLASSICAL_BUGS else "✓···")
    assert list_named_bugs(feedback) == ([bug_name] if bug_name in CLASSICAL_BUGS else [])
    assert feedback.lower().count("still to do") == 3


@pytest.mark.parametrize("ending", ["ValueError", "classical"])
@pytest.mark.parametrize(
    ("finished", "bug_name", "expected"),
    [
        (["classical", "hc"], "no-correction", "✓✗··"),
        (["classical", "hac"], "hac-correction", "✓·✗·"),
        (["classical", "hc", "hac"], "bartlett", "✓✓✗·"),
        (["classical", "cluster"], "no-row-factor", "✓··✗"),
    ],
)
def test_bug_is_named_from_finished_branches(finished, bug_name, expected, ending, get_feedback):
    feedback = get_feedback(OLS.id, create_staged_ols(finished, ending, BUGS[bug_name]))
    assert (list_symbols(feedback), list_named_bugs(feedback)) == (expected, [bug_name])


def test_bugs_in_two_branches_are_both_named(get_feedback):
    bug = BUGS["no-cluster-factor"]
    source = OLS.get_source(BUGS["bartlett"]).replace(bug.old, bug.new)
    feedback = get_feedback(OLS.id, define_function(source, "ols"))
    assert list_named_bugs(feedback) == ["bartlett", "no-cluster-factor"]


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        (lambda beta, se: (beta, se * [1, 2, 1]), r"beta is right; se\[1\] is"),
        (lambda beta, se: np.array([beta, se * [1, 1, 2]]), r"beta is right; se\[2\] is"),
        (lambda beta, se: (beta, np.diag(se)), "beta is right; se has 9 numbers, expected 3"),
        (lambda beta, se: (beta, se * np.nan), "se is nan"),
        (lambda beta, se: (beta, ...), "beta is right; se is still to do"),
        (lambda beta, se: beta, "beta is right; se is still to do"),
        (lambda beta, se: (beta, se, 1), r"3 items, expected \(beta, se\)"),
        (lambda beta, se: {"beta": beta}, "of type dict"),
        (lambda beta, se: (..., ...), "^Not answered yet"),
        # An assignment accepts these, because it compares flattened results.
        (lambda beta, se: np.r_[beta, se], r"^✓ Right\.$"),
        (lambda beta, se: [beta.tolist(), se[:, None]], r"^✓ Right\.$"),
    ],
)
def test_outputs_are_reported_by_name(transform, expected, get_feedback):
    feedback = get_feedback(OLS.id, lambda *args, **kwargs: transform(*fit_ols(*args, **kwargs)))
    assert re.search(expected, feedback)


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        (lambda folds: [(train, test + 1) for train, test in folds], "test[0] of result[0] is 10,"),
        (lambda folds: folds[:2], "2 items, expected a list of 4 tuples (train, test)"),
        (lambda folds: [[list(train), list(test)] for train, test in folds], "✓ Right."),
    ],
)
def test_outputs_of_each_fold_are_reported_by_name(transform, expected, get_feedback):
    model = find_question("module-folds").compile_function()
    assert expected in get_feedback("module-folds", lambda *args: transform(model(*args)))


@pytest.mark.parametrize("question", MULTIPLE_CALL_QUESTIONS.values(), ids=MULTIPLE_CALL_QUESTIONS)
def test_every_later_call_is_credited_after_an_error(question, get_feedback):
    functions = iter([None, *[question.compile_function()] * len(question.calls)])
    feedback = get_feedback(question.id, lambda *args, **kwargs: next(functions)(*args, **kwargs))
    assert list_symbols(feedback) == "·" + "✓" * (len(question.calls) - 1)
    assert "raised TypeError" in feedback


def test_mutating_list_of_arrays_does_not_affect_later_checks(get_feedback):
    question_id = "module-fama-macbeth"
    sample = data(question_id)
    expected = find_question(question_id).compile_function()(sample.ys, sample.Xs)
    get_feedback(question_id, lambda ys, Xs: ys[0].fill(0))
    assert get_feedback(question_id, lambda ys, Xs: expected) == "✓ Right."
