"""The result of one benchmark, and its format as a row of a Markdown table."""

from dataclasses import dataclass

TABLE_HEADER = (
    "| Benchmark | Cost | Baseline | Baseline cost | Ratio | Goal |\n|---|--:|---|--:|--:|---|"
)


@dataclass(frozen=True)
class BenchmarkResult:
    """A measured cost and the cost of its baseline, both from the same run.

    Attributes
    ----------
    name : str
        The operation that was measured.
    cost : float
        Its time or size, in ``unit``.
    baseline_name : str
        The operation or limit that it is compared with.
    baseline_cost : float
        The baseline's time or size, in ``unit``.
    min_ratio : float
        The goal: the lowest acceptable ``ratio``. 1/3 allows three times the baseline's cost.
    unit : str
        ``"s"`` or ``"MB"``.
    """

    name: str
    cost: float
    baseline_name: str
    baseline_cost: float
    min_ratio: float
    unit: str = "s"

    @property
    def ratio(self) -> float:
        """``baseline_cost / cost``. Higher is better."""
        return self.baseline_cost / self.cost

    @property
    def is_goal_met(self) -> bool:
        """Whether ``ratio`` is at least ``min_ratio``."""
        return self.ratio >= self.min_ratio

    def __str__(self) -> str:
        cells = [
            self.name,
            self._format_cost(self.cost),
            self.baseline_name,
            self._format_cost(self.baseline_cost),
            _format_significant(self.ratio),
            f"{self.min_ratio:.2g}" + ("" if self.is_goal_met else ", **missed**"),
        ]
        return f"| {' | '.join(cells)} |"

    def _format_cost(self, cost: float) -> str:
        if self.unit == "s" and cost < 1:
            return f"{_format_significant(cost * 1e3)} ms"
        return f"{_format_significant(cost)} {self.unit}"


def _format_significant(value: float) -> str:
    """Format ``value`` to three significant digits, or as an integer if it is at least 100."""
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"
