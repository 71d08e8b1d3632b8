"""The Jinja environment of every page that the package writes outside Sphinx's theme."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from linreg_core.formatting import format_number

_ENVIRONMENT = Environment(
    loader=PackageLoader("linreg_core", ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters["format_number"] = format_number


def render_template(name: str, /, **context: Any) -> str:
    """Render the template at `name`, a path relative to the package. Values are HTML-escaped."""
    return _ENVIRONMENT.get_template(name).render(context)
