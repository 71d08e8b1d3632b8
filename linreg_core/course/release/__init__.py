"""Releasing an assignment: a notebook and a wheel for students, and keys for the instructor."""
