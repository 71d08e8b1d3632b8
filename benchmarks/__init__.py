"""Benchmarks that compare each feature with a baseline. Run ``python -m benchmarks``."""
