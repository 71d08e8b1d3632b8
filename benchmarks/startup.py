"""Start-up time of the package and of its command line, in a new process for each run."""

from collections.abc import Iterator
from functools import partial

from benchmarks.measurement import measure_wall_time, run_python
from benchmarks.report import BenchmarkResult

REPEATS = 5
# Name, interpreter arguments and minimum ratio.
CASES = [
    ("`import linreg_core`", ("-c", "import linreg_core"), 2),
    ("`from linreg_core import ols`", ("-c", "from linreg_core import ols"), 2),
    ("`linreg --help`", ("-m", "linreg_core", "--help"), 4),
]


def run_suite() -> Iterator[BenchmarkResult]:
    """Compare each of ``CASES`` with the import of ``statsmodels.api``."""
    import_statsmodels = partial(run_python, "-c", "import statsmodels.api")
    baseline_seconds = measure_wall_time(import_statsmodels, REPEATS)
    for name, arguments, min_ratio in CASES:
        seconds = measure_wall_time(partial(run_python, *arguments), REPEATS)
        yield BenchmarkResult(name, seconds, "statsmodels.api", baseline_seconds, min_ratio)
