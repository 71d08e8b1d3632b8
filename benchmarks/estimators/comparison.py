"""Timing of one computation in linreg_core and in peer libraries, whose results must agree."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.measurement import measure_cpu_time
from benchmarks.report import BenchmarkResult

type Implementation = Callable[[], Any]


@dataclass(frozen=True)
class BenchmarkCase:
    """Implementations that compute the same array from the same data.

    Attributes
    ----------
    name : str
        The computation.
    implementation : callable
        The computation in linreg_core.
    peers : dict of str to callable
        The computation in each peer library, by the library's name.
    min_ratio : float
        The lowest acceptable speed-up over the fastest peer.
    tolerance : float
        The maximum difference between results, relative to the largest absolute element.
    """

    name: str
    implementation: Implementation
    peers: dict[str, Implementation]
    min_ratio: float = 2
    tolerance: float = 1e-7


def compare_with_fastest_peer(case: BenchmarkCase) -> BenchmarkResult:
    """Time every implementation of ``case``. Raise ``AssertionError`` if a peer disagrees."""
    seconds, result = measure_cpu_time(case.implementation)
    peer_seconds = {}
    for peer, implementation in case.peers.items():
        peer_seconds[peer], peer_result = measure_cpu_time(implementation)
        difference = np.abs(np.ravel(peer_result) - np.ravel(result)).max() / np.abs(result).max()
        if not difference <= case.tolerance:  # Also true for NaN.
            raise AssertionError(
                f"{case.name}: the relative difference between {peer} and linreg_core is "
                f"{difference:.1e}, which exceeds tolerance={case.tolerance:g}."
            )
    fastest = min(peer_seconds, key=peer_seconds.__getitem__)
    return BenchmarkResult(case.name, seconds, fastest, peer_seconds[fastest], case.min_ratio)
