"""Formatting of the coefficient table as text and as HTML."""

from html import escape

from linreg_core.estimators.input_validation import Floats

HEADER = ["", "coef", "std err", "t", "p", "95% from", "to"]


def format_cells(names: list[str], statistics: Floats) -> list[list[str]]:
    """Format k coefficient names and their (k, 6) statistics in the order of ``HEADER``."""
    return [
        [
            name,
            _format_statistic(beta),
            _format_statistic(se),
            _format_statistic(t, 2),
            "<0.001" if p < 0.001 else f"{p:.3f}",
            _format_statistic(lower),
            _format_statistic(upper),
        ]
        for name, (beta, se, t, p, lower, upper) in zip(names, statistics, strict=True)
    ]


def render_text_table(rows: list[list[str]], title: str, notes: list[str]) -> str:
    """Render the rows of :func:`format_cells` as aligned text."""
    widths = [max(map(len, column)) for column in zip(HEADER, *rows, strict=True)]
    lines = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in [HEADER, *rows]
    ]
    return "\n".join([title, *lines, *notes])


def render_html_table(rows: list[list[str]], title: str, notes: list[str]) -> str:
    """Render the rows of :func:`format_cells` as an HTML table."""
    head = "".join(f'<th scope="col">{label}</th>' for label in HEADER[1:])
    body = "".join(
        f'<tr><th scope="row">{escape(name)}</th>'
        + "".join(f"<td>{escape(cell)}</td>" for cell in cells)
        + "</tr>"
        for name, *cells in rows
    )
    # The classes stop MathJax from parsing a "$" in a column name as the start of a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore"><table class="dataframe">'
        f'<caption style="caption-side: top">{escape(title)}</caption>'
        f"<thead><tr><td></td>{head}</tr></thead><tbody>{body}</tbody></table>"
        f"<p>{'<br>'.join(map(escape, notes))}</p></div>"
    )


def _format_statistic(value: float, decimals: int = 4) -> str:
    """Format in fixed-point notation, or in scientific notation if very small or large."""
    is_fixed_point = value == 0 or 1e-3 <= abs(value) < 1e7
    return f"{value:.{decimals}f}" if is_fixed_point else f"{value:.{decimals - 1}e}"
