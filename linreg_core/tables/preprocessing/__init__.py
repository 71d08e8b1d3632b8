"""Conversion of DataFrames to one regression sample: selection, joining and differencing."""
