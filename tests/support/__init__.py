"""Code that more than one directory of tests uses. The benchmarks use some of it too."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
