"""The result of each call of a Code question, split into named outputs."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

from linreg_core.exceptions import AnswerError
from linreg_core.exercises.answer_parsing import evaluate_call, flatten_numbers, flatten_result
from linreg_core.exercises.questions import Code
from linreg_core.formatting import format_count

Outputs = dict[str, list[float]]  # the flattened numbers of each output, by name


@dataclass(frozen=True)
class CallResult:
    """What one call of a function returned."""

    outputs: Outputs = field(default_factory=dict)  # without those that are missing, ... or None
    is_stub: bool = False  # it returned the starter's `...`
    call_error: str = ""  # it raised, or returned None
    format_error: str = ""  # the result is not numeric, not finite, or of the wrong structure
    numbers: list[float] = field(default_factory=list)  # the flattened result, if it is numeric


def compute_expected_outputs(question: Code, variables: Mapping[str, Any]) -> dict[str, Outputs]:
    """Return the model function's outputs, by call."""
    model, expected = question.compile_function(), {}
    for call in question.calls:
        result = evaluate_call(call, question.name, model, variables)
        outputs = _name_outputs(result, question.outputs)
        expected[call] = {name: flatten_numbers(value, name) for name, value in outputs.items()}
    return expected


def run_calls(
    question: Code,
    function: Callable[..., Any],
    variables: Mapping[str, Any],
    expected: Mapping[str, Outputs],
) -> dict[str, CallResult]:
    """Evaluate each call, even after one has failed. Outputs are named as in `expected`."""

    def run_call(call: str) -> CallResult:
        returned_values = []

        def record_value(*args: Any, **kwargs: Any) -> Any:
            returned_values.append(function(*args, **kwargs))
            return returned_values[-1]

        try:
            result = evaluate_call(call, question.name, record_value, variables)
        except AnswerError as error:
            if any(value is ... for value in returned_values):  # the call went on to use it
                return CallResult(is_stub=True)
            return CallResult(call_error=str(error).removeprefix(f"{call} "))
        if result is ...:
            return CallResult(is_stub=True)
        numbers = []
        with suppress(AnswerError):
            numbers = flatten_numbers(result, call)
        try:
            outputs = _split_result(result, question.outputs, expected[call])
        except AnswerError as error:
            return CallResult(format_error=str(error), numbers=numbers)
        return CallResult(outputs, is_stub=not outputs, numbers=numbers)

    return {call: run_call(call) for call in question.calls}


def is_placeholder(value: Any) -> bool:
    """Return whether `value` stands for an output that is not written yet."""
    return value is ... or value is None


def _name_outputs(result: Any, names: Sequence[str]) -> dict[str, Any]:
    """Name the entries of a tuple, or of each tuple in a list. Any other result is one output."""
    if isinstance(result, tuple):
        fallback_names = [f"result[{index}]" for index in range(len(result))]
        return dict(
            zip(names if len(names) == len(result) else fallback_names, result, strict=True)
        )
    if isinstance(result, list) and result and all(isinstance(item, tuple) for item in result):
        return {
            f"{name} of result[{index}]": value
            for index, item in enumerate(result)
            for name, value in _name_outputs(item, names).items()
        }
    return {names[0] if len(names) == 1 else "result": result}


def _split_result(result: Any, names: Sequence[str], expected: Outputs) -> Outputs:
    """Split `result` into the outputs of `expected`.

    Assignments compare flattened results, so any structure with the right count of numbers is
    accepted here too.
    """
    if len(expected) == 1:
        return {name: flatten_result(result, name, "it") for name in expected}
    is_sequence = isinstance(result, list | tuple)
    if is_sequence and all(isinstance(item, list | tuple) for item in result):
        entries = _name_outputs([tuple(item) for item in result], names)
    else:
        entries = {}
    if entries.keys() != expected.keys():
        entries = _name_outputs(tuple(result) if is_sequence else result, names)
    if entries.keys() == expected.keys():
        outputs = {
            name: flatten_result(value, name, "it")
            for name, value in entries.items()
            if not is_placeholder(value)
        }
        if len(outputs) < len(expected) or _count_numbers(outputs) != _count_numbers(expected):
            return outputs

    numbers = flatten_result(result, "the result", "it")
    offsets = list(accumulate(map(len, expected.values()), initial=0))
    if len(numbers) == offsets[-1] or (len(numbers) == offsets[1] and not is_sequence):
        slices = zip(expected, pairwise(offsets), strict=True)
        return {name: numbers[i:j] for name, (i, j) in slices if j <= len(numbers)}
    actual = (
        format_count(len(result), "item") if is_sequence else format_count(len(numbers), "number")
    )
    structure = f"({', '.join(expected)})"
    if names and len(expected) > len(names):  # a list of tuples
        tuple_count = format_count(len(expected) // len(names), "tuple")
        structure = f"a list of {tuple_count} ({', '.join(names)})"
    raise AnswerError(f"it returned {actual}, expected {structure}.")


def _count_numbers(outputs: Outputs) -> int:
    return sum(map(len, outputs.values()))
