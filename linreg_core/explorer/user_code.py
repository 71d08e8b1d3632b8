"""Inspecting the notebook's own code: the globals that it reads, and where it raised."""

import inspect
import traceback
from collections.abc import Callable, Iterator, Sequence
from dis import get_instructions
from functools import partial
from types import CodeType
from typing import Any


def collect_globals(functions: Sequence[Callable[..., Any]]) -> dict[str, Any]:
    """Return the globals that `functions` read, also through others from the first one's module."""
    namespace: dict[str, Any] = inspect.unwrap(functions[0]).__globals__
    values: dict[str, Any] = {}
    pending = list(functions)
    while pending:
        function = pending.pop()
        function = inspect.unwrap(function.func if isinstance(function, partial) else function)
        if getattr(function, "__globals__", {}) is namespace:
            names = {*_list_global_names(function.__code__)} & namespace.keys() - values.keys()
            values |= {name: namespace[name] for name in names}
            pending += [namespace[name] for name in names if callable(namespace[name])]
    return values


def _list_global_names(code: CodeType) -> Iterator[str]:
    yield from (i.argval for i in get_instructions(code) if i.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _list_global_names(constant)


def format_user_error(error: Exception, function: Callable[..., Any]) -> str:
    """Format `error` with only the traceback entries that are in the module of `function`."""
    namespace = inspect.unwrap(function).__globals__
    steps = traceback.walk_tb(error.__traceback__)
    own_steps = traceback.StackSummary.extract(s for s in steps if s[0].f_globals is namespace)
    lines = [f"Line {s.lineno}, in {s.name}:\n    {s.line}\n" for s in own_steps[-5:]]
    return "".join([*lines, f"{type(error).__name__}: {error}"])
