"""The package behind *Linear Models under Stress*.

Every name in ``linreg_core.estimators`` can be imported from here. They are loaded on first use,
so that the command line starts without NumPy.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linreg_core.estimators import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # `from linreg_core import cli` calls this first, and must not import the estimators.
    is_public = name.isidentifier() and not name.startswith("_")
    if name == "__all__" or (is_public and not find_spec(f"{__name__}.{name}")):
        estimators = import_module(f"{__name__}.estimators")
        if name == "__all__" or name in estimators.__all__:
            globals()[name] = getattr(estimators, name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__getattr__("__all__")})
