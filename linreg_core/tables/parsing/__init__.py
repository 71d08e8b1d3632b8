"""Conversion of text cells to a DataFrame of floats with a date index."""
