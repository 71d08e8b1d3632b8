"""The seven acceptance checks of lesson 13, for the reader's own regression module."""

from linreg_core.exercises.acceptance.runner import assemble, run, solutions

__all__ = ["assemble", "run", "solutions"]
