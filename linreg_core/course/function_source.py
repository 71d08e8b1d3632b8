"""The source of a student's function and of its dependencies, for the marker to read."""

import dis
import inspect
from collections.abc import Container, Iterator
from contextlib import suppress
from types import CodeType
from typing import Any


def collect_source(function: Any, excluded_names: Container[str]) -> str:
    """Return the source of a function, then of the notebook's functions and constants that it uses.

    Parameters
    ----------
    function : callable
        A function defined in a notebook.
    excluded_names : container of str
        Constants to leave out, such as the question's parameters.

    Returns
    -------
    str
        Python source, or "" if it is unavailable.
    """
    namespace = getattr(inspect.unwrap(function), "__globals__", {})
    functions, constants, sources = [inspect.unwrap(function)], {}, []
    for current in functions:  # the list grows as helper functions are found
        with suppress(OSError, TypeError):
            sources.append(inspect.getsource(current))
        for name in _find_global_names(current.__code__) if inspect.isfunction(current) else ():
            value = inspect.unwrap(namespace[name]) if name in namespace else None
            if inspect.isfunction(value) and value.__globals__ is namespace:
                functions += [] if value in functions else [value]
            elif (
                type(value) in (bool, int, float) and name not in excluded_names and name[0] != "_"
            ):
                constants[name] = f"{name} = {value!r}\n"
    return "\n".join([*sources, *constants.values()]) if sources else ""


def _find_global_names(code: CodeType) -> Iterator[str]:
    """Yield the globals that `code` loads, including its lambdas and comprehensions."""
    yield from (op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _find_global_names(constant)
