"""The fit of a sample, its diagnostic checks and the HTML report."""
