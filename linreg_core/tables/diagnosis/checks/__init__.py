"""The diagnostic checks of a fitted regression, one per module. Each returns a `Finding`."""
