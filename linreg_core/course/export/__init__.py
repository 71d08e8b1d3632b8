"""Exports to Canvas, Moodle and Gradescope."""
