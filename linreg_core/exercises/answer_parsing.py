"""Conversion of a student's answer to JSON values. Only its type and shape are validated.

A form is JSON and contains no solution, so an assignment can carry the forms of questions that
are not in the student's copy of the package. This module runs there, and needs only NumPy.
"""

import math
from collections.abc import Callable, Mapping
from copy import deepcopy
from numbers import Real
from typing import Any

import numpy as np

from linreg_core.exceptions import AnswerError
from linreg_core.exercises.scenarios import compile_source

Form = dict[str, Any]  # "kind", "parts" (their names), and "letters" or "calls" where they apply
Answer = dict[str, Any]  # for each part answered: a number, a letter, a text, or a list per call

MAX_RESULT_SIZE = 1000  # numbers returned by one call of a student's function


def parse_answer(
    form: Form, args: tuple[Any, ...], parts: Mapping[str, Any], variables: Mapping[str, Any]
) -> Answer:
    """Parse the arguments of a call such as ``check(id, *args, **parts)``.

    Parameters
    ----------
    form : dict
        The question's ``form``.
    args : tuple
        Positional answers, in the order of ``form["parts"]``.
    parts : mapping
        Answers by part name.
    variables : mapping
        The student's data, from ``run_setup``. Only Code questions use it.

    Returns
    -------
    dict
        A JSON value for each part. Blank parts are omitted.

    Raises
    ------
    AnswerError
        If a part is unknown or repeated, or its value has the wrong type or shape.
    """
    answer: Answer = {}
    for name, value in bind_parts(form, args, parts).items():
        match form["kind"]:
            case "number":
                answer[name] = _parse_number(name, value)
            case "choice":
                answer[name] = _parse_letter(value, form["letters"])
            case "text":
                answer[name] = _parse_text(value)
            case "code":
                if (results := _evaluate_calls(name, value, form["calls"], variables)) is not None:
                    answer[name] = results
    return answer


def bind_parts(form: Form, args: tuple[Any, ...], parts: Mapping[str, Any]) -> dict[str, Any]:
    """Return the unparsed value of each part that is not blank, by name."""
    names = form["parts"]
    positional = dict(zip(names, args, strict=False))
    if len(args) > len(names) or parts.keys() - (names - positional.keys()):
        signature = ", ".join(f"{name}=..." for name in names)
        raise AnswerError(f"This question takes {signature}, and no other arguments.")
    values = {name: v for name, v in (positional | dict(parts)).items() if not _is_blank(v)}
    for name, value in values.items():
        if form["kind"] == "code" and not callable(value):
            raise AnswerError(f"Pass the function itself: {name}, with no parentheses after it.")
    return values


def evaluate_call(
    call: str, name: str, function: Callable[..., Any], variables: Mapping[str, Any]
) -> Any:
    """Evaluate the expression `call` on `variables`, with `function` bound to `name`."""
    # Copy arrays, so that a function that mutates its input does not affect the next call.
    scope = {k: deepcopy(v) if isinstance(v, np.ndarray) else v for k, v in variables.items()}
    return call_student_code(call, eval, compile_source(call, "eval"), scope | {name: function})


def call_student_code(
    label: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    """Call `function`, and raise an AnswerError that names `label` if it raises or returns None."""
    try:
        result = function(*args, **kwargs)
    except Exception as error:
        raise AnswerError(f"{label} raised {type(error).__name__}: {error}") from error
    if result is None:
        raise AnswerError(f"{label} returned None. Is a `return` missing?")
    return result


def _is_blank(value: Any) -> bool:
    return value is ... or value is None or (isinstance(value, str) and not value.strip(". \n\t"))


def _parse_number(name: str, value: Any) -> float:
    if isinstance(value, str):
        raise AnswerError(
            f"{name} is text. Give a number, such as 0.25, with no quotes and no percent sign."
        )
    numbers = flatten_numbers(value, name)
    if len(numbers) != 1:
        raise AnswerError(
            f"{name} contains {len(numbers)} numbers and must be a single number. Select the "
            "entry that is asked for. If you typed a decimal comma, use a point."
        )
    return numbers[0]


def _parse_letter(value: Any, letters: str) -> str:
    letter = value.strip("(). \n").lower() if isinstance(value, str) else ""
    if len(letter) != 1 or letter not in letters:
        raise AnswerError(f'Give one letter from "a" to "{letters[-1]}", in quotes.')
    return letter


def _parse_text(value: Any) -> str:
    if not isinstance(value, str):
        raise AnswerError(
            f"The answer must be text in quotes, but is of type {type(value).__name__}."
        )
    return value.strip()


def _evaluate_calls(
    name: str, function: Any, calls: list[str], variables: Mapping[str, Any]
) -> list[list[float]] | None:
    """Return the flattened result of each call, or None if `function` is still the starter."""
    results = []
    for call in calls:
        result = evaluate_call(call, name, function, variables)
        if result is ...:
            return None
        results.append(flatten_result(result, f"The result of {call}", call))
    return results


def flatten_result(value: Any, subject: str, call: str) -> list[float]:
    """Apply `flatten_numbers` to a value that `call` returned, and limit its size."""
    numbers = flatten_numbers(value, subject)
    if len(numbers) > MAX_RESULT_SIZE:
        raise AnswerError(
            f"{call} returned {len(numbers):,} numbers. The limit is {MAX_RESULT_SIZE:,}."
        )
    return numbers


def flatten_numbers(value: Any, subject: str) -> list[float]:
    """Flatten a scalar, array or nested sequence to finite floats. Errors name `subject`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        try:
            number = float(value)
        except OverflowError:
            number = math.inf
        if not math.isfinite(number):
            raise AnswerError(
                f"{subject} is {number}. Look for a division by zero, the root of a negative "
                "number or a missing value."
            )
        return [number]
    if hasattr(value, "__array__"):
        return flatten_numbers(np.asanyarray(value).ravel().tolist(), subject)
    if isinstance(value, list | tuple | range):
        return [number for item in value for number in flatten_numbers(item, subject)]
    raise AnswerError(f"{subject} should be numeric, but is of type {type(value).__name__}.")
