"""Describe the callable interface of a name or a command, in the form of interface.json."""

import inspect
from typing import get_type_hints


def resolve_name(dotted_name):
    module_name, _, name = dotted_name.rpartition(".")
    return getattr(__import__(module_name, fromlist=[name]), name)


def describe_parameters(function):
    """Return each parameter as `name`, `*name` or `name=default`, with `*` and `/` in position."""
    signature = inspect.signature(function)
    parameters = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    for index, parameter in enumerate(parameters):
        is_literal = isinstance(parameter.default, int | float | str | tuple | None)
        if parameter.default is not parameter.empty and not is_literal:
            parameters[index] = parameter.replace(default=...)
    return str(inspect.Signature(parameters))


def get_result_class(value):
    """Return a class itself, or the class that a function is annotated to return."""
    return value if inspect.isclass(value) else get_type_hints(value).get("return")


def list_attributes(cls):
    """Return the public methods, properties and fields of a class."""
    names = {*dir(cls), *getattr(cls, "__dataclass_fields__", ())}
    return {name for name in names if not name.startswith("_")}
